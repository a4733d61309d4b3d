package io.waybill.call;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.attempt.checkpoint.Purchase;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.RefusalRule.Failure;
import io.waybill.call.RefusalRule.Fate;
import io.waybill.call.RefusalRule.Probe;
import io.waybill.call.RefusalRule.Verdict;
import io.waybill.call.wire.Post;
import io.waybill.call.wire.Sending;
import io.waybill.job.BudgetKey;
import io.waybill.job.Claim;
import io.waybill.job.Wait;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.calls.Calls.Answer;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.Halt;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One step's request. It gives a good reply, or throws what {@link RefusalRule} makes of it. */
final class JobCall {
  private static final long LOOK_MILLIS = 250;

  private final CallParts parts;
  final TargetLimiter limiter;
  private final Prober prober;
  final Caller caller;
  private final Attempt attempt;
  final Request request;
  final Purchase purchase;

  JobCall(CallParts parts, Prober prober, Caller caller, Request request, Purchase purchase) {
    this.parts = parts;
    this.limiter = prober.limiter;
    this.prober = prober;
    this.caller = caller;
    this.attempt = caller.attempt;
    this.request = request;
    this.purchase = purchase;
  }

  Value run() throws Exception {
    for (int resends = 0; ; resends++) {
      Post post = request.post(purchase.callId());
      purchase.noteRequest(post::body);
      Sending sending = parts.connections().prepare(post);
      OutsideCall sent =
          new OutsideCall(parts, limiter, request, begin(resends > 0), span(post, resends));
      CallDecision decision;
      Value result;
      long endedAt;
      try (ReplyRoom room = new ReplyRoom(attempt.replies())) {
        decision = send(sent, sending, room);
        result = decision.result();
        // The reply is kept here for as long as the database is away.
        endedAt = sent.record(result == null ? null : checkpoint(result)).get();
      }
      if (decision.fault() == Fault.THROUGH) {
        attempt.noteReply(purchase.callId());
        prober.noteAnswer(request.path());
      }
      if (result != null) {
        return result;
      } else if (decision.next() == Next.RESEND) {
        continue;
      } else if (decision.fault() == Fault.THROUGH || decision.fault() == Fault.OWN) {
        throw ownFailure(sent);
      }
      Optional<RuntimeException> ending = judge(sent, endedAt);
      if (ending.isPresent()) {
        throw ending.get();
      }
    }
  }

  /**
   * A step has one checkpoint, whichever model answered. Its label is that model, or else the name
   * that a function gave the call.
   */
  private @Nullable Checkpoint checkpoint(Value result) {
    CostlyStep step = purchase.step();
    return purchase.handOver(
        caller.rank.index() == 0 || step.role() != null ? step.label() : limiter.callee.label(),
        result);
  }

  Calls.Step step() {
    return new Calls.Step(purchase.step().name(), purchase.callId());
  }

  /** Returns when the call is on record and may be sent. */
  private Call begin(boolean first) throws Exception {
    Claim claim = attempt.claim();
    Call call =
        new Call(
            claim.queue(),
            claim,
            caller.recordedId(limiter.callee),
            request.estimate(),
            caller.past(),
            step());
    if (ask(call, first) instanceof Answer.Probe) {
      CompletableFuture<Boolean> probe = prober.sendNow(request.path(), claim.queue());
      if (caller.rank.hasNext() || !awaitProbe(probe)) {
        throw waitFor(Wait.Kind.PAUSE, limiter.target.key());
      }
      return begin(/* first= */ true);
    }
    return call;
  }

  /** The ledger's answer to {@code call}, unless that sends the job back. */
  Answer ask(Call call, boolean first) throws InterruptedException {
    Answer answer = limiter.await(caller, call, first);
    if (answer instanceof Answer.MustWait wait) {
      throw waitFor(wait.kind(), wait.key());
    } else if (answer instanceof Answer.Fenced) {
      throw new SentBack("the job was cancelled, or its claim had lapsed; no call was made");
    } else if (attempt.isAborted()) {
      // A timeout has aborted another branch's call, and so freed the place that this one got.
      limiter.calls.takeBack(call);
      throw new CancellationException("the attempt ended before the call could start");
    }
    return answer;
  }

  /** The reason leaves out the server's message, which may quote another tenant's job. */
  private SentBack waitFor(Wait.Kind kind, String key) {
    return switch (kind) {
      case BUDGET -> caller.waitForBudget(kind, key, budget(new BudgetKey(key)).spent());
      case PRICE -> {
        String hint = limiter.callee.missingPrice(request.model()).orElse("");
        yield caller.waitForBudget(
            kind, key, budget(BudgetKey.ofPriceWait(key)).unpriced() + "; " + hint);
      }
      case MODEL_BUDGET ->
          caller.waitForBudget(kind, key, "the daily budget of " + limiter.label() + " is spent");
      case RATE_LIMIT -> caller.waitFor(kind, key, limiter.label() + " has asked for a wait");
      default ->
          caller.waitFor(kind, key, limiter.label() + " is paused; `waybill status` says why");
    };
  }

  /** A child's group is in another queue, which a reader of this one may lack. */
  private BudgetKey budget(BudgetKey key) {
    return key.seenIn(attempt.claim().queue()::equals);
  }

  private JobSpan span(Post post, int resends) {
    JobSpan span = attempt.span().isOn() ? request.span(attempt.span()) : JobSpan.NONE;
    return span.isRecording()
        ? span.with("server.address", post.url().host())
            .with("server.port", post.url().port())
            .with("http.request.resend_count", resends > 0 ? resends : -1)
            .with("waybill.call.id", purchase.callId().toString())
        : span;
  }

  private CallDecision send(OutsideCall sent, Sending sending, ReplyRoom room) throws Exception {
    CompletableFuture<Optional<RuntimeException>> excuse = attempt.mayExcuseTimeout();
    try {
      CallDecision decision =
          attempt
              .clock()
              .calling(
                  sending::abort,
                  () -> TimeUnit.MILLISECONDS.toNanos(limiter.status().slowMillis()),
                  () -> sent.send(sending, room));
      if (decision.result() == null && attempt.isAborted()) {
        throw new CancellationException("the attempt ended before the reply");
      }
      excuse.complete(Optional.empty());
      return decision;
    } catch (Exception | Error e) {
      boolean timedOut = attempt.isCutShort() && !attempt.starts().isLeaving();
      if (!timedOut) {
        excuse.complete(Optional.empty());
      }
      Halt.ifOutOfMemory(e);
      sent.abandon(timedOut);
      // A server that hangs would otherwise take the attempts of the whole backlog.
      var unused =
          sent.record(null)
              .thenApplyAsync(
                  at -> timedOut ? judgeTimeout(sent, at) : Optional.<RuntimeException>empty(),
                  parts.threads())
              .exceptionally(unjudged -> Optional.empty())
              .thenAccept(excuse::complete);
      throw e;
    }
  }

  /** Empty if the timeout is the job's own, and keeps its usual words. */
  private Optional<RuntimeException> judgeTimeout(OutsideCall sent, long endedAt) {
    try {
      return judge(sent, endedAt).filter(ending -> !(ending instanceof CallDecision.CallFailed));
    } catch (SentBack unanswered) {
      return Optional.of(unanswered);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  /** How the step ends; empty if the call should be sent again. */
  private Optional<RuntimeException> judge(OutsideCall sent, long endedAt)
      throws InterruptedException {
    String queue = attempt.claim().queue();
    Verdict verdict =
        decide(sent, limiter.callee.takesProbes() ? Probe.NOT_ASKED : Probe.IMPOSSIBLE);
    if (verdict.fate() == Fate.ASK_PROBE) {
      boolean passed = awaitProbe(prober.sendUnlessThroughAfter(endedAt, request.path(), queue));
      verdict = decide(sent, passed ? Probe.PASSED : Probe.FAILED);
    }
    if (verdict.effects().contains(RefusalRule.Effect.PROBE)) {
      var unused = prober.sendUnlessThroughAfter(endedAt, request.path(), queue);
    }
    sent.apply(verdict);
    caller.noteRefusal();
    String key = limiter.target.key();
    return switch (verdict.fate()) {
      case RESEND -> Optional.empty();
      case OWN -> Optional.of(ownFailure(sent));
      case OUT_OF_PATIENCE -> Optional.of(caller.outOfPatience(sent.why()));
      case WAIT_ALONE ->
          Optional.of(caller.waitFor(Wait.Kind.REFUSAL, key, verdict.delay(), sent.why()));
      case WAIT_FOR_TARGET, ASK_PROBE ->
          Optional.of(caller.waitFor(Wait.Kind.PAUSE, key, sent.why()));
    };
  }

  private Verdict decide(OutsideCall sent, Probe probe) {
    return RefusalRule.decide(
        new Failure(sent.decision().fault(), sent.asked(), probe, caller.isOverdue()),
        sent.evidence(caller.hasChangedCall()));
  }

  private boolean awaitProbe(CompletableFuture<Boolean> probe) throws InterruptedException {
    long since = System.nanoTime();
    while (!caller.mustLeave(since)) {
      try {
        return probe.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillOut) {
        // Looks again whether the job must leave.
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }
    String why = "it was still waiting for a probe of " + limiter.label();
    throw caller.waitFor(Wait.Kind.REFUSAL, limiter.target.key(), Duration.ZERO, why);
  }

  private RuntimeException ownFailure(OutsideCall sent) {
    Fault fault = sent.decision().fault();
    // A fallback's refusal is passed over only if it cost nothing. A reply that was too large to
    // read has been billed, and would be billed again each time the job woke.
    boolean isFree =
        (fault == Fault.OWN || fault == Fault.REFUSED)
            && sent.decision().outcome() != Outcome.UNKNOWN;
    return caller.rank.index() > 0 && isFree
        ? new Fallback.NotTaken(sent.why())
        : sent.decision().own(sent.why());
  }
}

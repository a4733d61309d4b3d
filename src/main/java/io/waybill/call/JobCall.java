package io.waybill.call;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.checkpoint.Checkpoints.Purchase;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.wire.Post;
import io.waybill.call.wire.Sending;
import io.waybill.job.Claim;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.calls.Calls.Refusals;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Halt;
import io.waybill.runtime.text.Durations;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One step's request, sent until it has a good reply or the fault is known. A refusal raises one
 * question: do other calls get through? docs/reference/models.md has the policy as a table.
 */
final class JobCall {
  /** So many short 429s in a row are put down to the rate. After that, they may be the job's. */
  private static final int LIMITS_FOR_ALL = 2;

  private static final Duration SHORTEST_DELAY = Duration.ofSeconds(5);
  private static final Duration LONGEST_DELAY = Duration.ofHours(1);
  private static final Duration DEAD_AFTER = Duration.ofDays(1);

  /** A call that may go better another time. */
  static final class CallFailed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CallFailed(String message) {
      super(message);
    }
  }

  private final CallParts parts;
  private final TargetLimiter limiter;
  private final Waiter waiter;
  private final Attempt attempt;
  private final Request request;
  private final Purchase purchase;
  private int limits;
  private int refusals;
  private boolean slowedAll;

  JobCall(
      CallParts parts, TargetLimiter limiter, Waiter waiter, Request request, Purchase purchase) {
    this.parts = parts;
    this.limiter = limiter;
    this.waiter = waiter;
    this.attempt = waiter.attempt();
    this.request = request;
    this.purchase = purchase;
  }

  Value run() throws Exception {
    Claim claim = attempt.claim();
    Post post = request.post(purchase.callId());
    for (int resends = 0; ; resends++) {
      Sending sending = parts.connections().prepare(post);
      Call call = new Call(claim.queue(), claim, purchase.callId(), request.estimate());
      limiter.awaitTurn(waiter, call, /* first= */ resends > 0);
      if (attempt.isAborted()) {
        // Its place came from another branch's call, which the same timeout has ended.
        limiter.calls.takeBack(call);
        throw new CancellationException("the attempt ended before the call's turn");
      }
      OutsideCall sent = new OutsideCall(parts, limiter, request, call, span(post, resends));
      CallDecision decision;
      Value result;
      long endedAt;
      try (ReplyRoom room = new ReplyRoom(attempt.replies())) {
        decision = send(sent, sending, room);
        result = decision.result();
        // The reply is kept here for as long as the database is away.
        endedAt =
            sent.record(
                    decision.fault() == Fault.THROUGH,
                    result == null ? null : purchase.handOver(result))
                .get();
      }
      if (result != null) {
        return result;
      } else if (isOwn(sent, decision, endedAt)) {
        throw ending(sent, decision.next());
      }
    }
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
    try {
      CallDecision decision =
          attempt
              .clock()
              .calling(
                  sending::abort,
                  () -> TimeUnit.MILLISECONDS.toNanos(limiter.standing().slowMillis()),
                  () -> sent.send(sending, room));
      if (decision.result() == null && attempt.isAborted()) {
        throw new CancellationException("the attempt ended before the reply");
      }
      return decision;
    } catch (Exception | Error e) {
      Halt.ifOutOfMemory(e);
      CompletableFuture<Long> recorded = sent.record(false, null);
      if (attempt.isCutShort() && !attempt.starts().isLeaving()) {
        // A server that hangs would otherwise take the attempts of the whole backlog.
        var unused = recorded.thenAcceptAsync(at -> doubt(sent, at), Blocking.THREAD);
      }
      throw e;
    }
  }

  private void doubt(OutsideCall sent, long endedAt) {
    if (limiter.callee.takesProbes()) {
      limiter.ask(null, endedAt, probe());
    } else {
      sent.pause();
    }
  }

  /** False if the call should be sent again, when the limiter lets it. */
  private boolean isOwn(OutsideCall sent, CallDecision decision, long endedAt)
      throws InterruptedException {
    Fault fault = decision.fault();
    if (fault == Fault.THROUGH || fault == Fault.JOB) {
      return true;
    } else if (fault == Fault.RATE && ++limits <= LIMITS_FOR_ALL && !wasBlamed(sent)) {
      sent.slowDown();
      slowedAll = true;
      return false;
    } else if (limiter.callee.takesProbes()) {
      if (attempt.claim().rerun()
          && decision.outcome() != Outcome.UNREACHABLE
          && limiter.calls.refusals(sent.call).despiteProbes()) {
        // Another probe would only pause the model again, and this job would never end.
        return true;
      }
      // Asked after the second refusal too: an account can run empty between the two.
      limiter.ask(waiter, endedAt, probe()).await();
      return ++refusals == 2;
    } else if (decision.outcome() != Outcome.UNREACHABLE
        && limiter.calls.refusals(sent.call).singledOut()) {
      return true;
    } else if (fault == Fault.RATE) {
      sent.slowDown();
    } else {
      sent.pause();
    }
    return false;
  }

  private boolean wasBlamed(OutsideCall sent) {
    return attempt.claim().rerun() && limiter.calls.refusals(sent.call).blamedMillis() != null;
  }

  private RuntimeException ending(OutsideCall sent, Next next) {
    if (next != Next.DELAY) {
      return next == Next.DIE ? new PermanentFailure(sent.why()) : new CallFailed(sent.why());
    }
    limiter.calls.blame(sent.call);
    if (slowedAll) {
      parts.pauses().forgetRate(limiter.target);
    }
    Refusals earlier = limiter.calls.refusals(sent.call);
    Duration lasted = Duration.ofMillis(Objects.requireNonNullElse(earlier.blamedMillis(), 0L));
    if (lasted.compareTo(DEAD_AFTER) >= 0) {
      return new PermanentFailure(
          sent.why() + "; it has been refused for " + Durations.format(lasted));
    }
    Duration backOff = Collections.min(List.of(lasted, LONGEST_DELAY));
    return new SentBack(
        Collections.max(List.of(sent.asked(), backOff, SHORTEST_DELAY)), sent.why());
  }

  private TargetLimiter.Probe probe() {
    return new TargetLimiter.Probe(request.path(), attempt.claim().queue());
  }
}

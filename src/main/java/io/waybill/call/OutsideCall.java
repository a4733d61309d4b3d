package io.waybill.call;

import io.opentelemetry.context.Scope;
import io.waybill.attempt.ReplyRoom;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.RefusalRule.Effect;
import io.waybill.call.RefusalRule.Fate;
import io.waybill.call.RefusalRule.Verdict;
import io.waybill.call.wire.Reply;
import io.waybill.call.wire.Sending;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Ending;
import io.waybill.ledger.calls.Calls.Head;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.calls.Evidence;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.calls.Pauses.Kind;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request that may be sent: how it ended, the record of that, and what follows for other calls.
 */
final class OutsideCall {
  private static final Duration FIRST_TRY = Duration.ofSeconds(1);
  private static final Duration SHORTEST_HOLD = Duration.ofMillis(20);

  final Call call;
  private final CallParts parts;
  private final TargetLimiter limiter;
  private final Request request;
  private final JobSpan span;
  private final long startNanos = System.nanoTime();
  private @Nullable Reply reply;
  private Head head = Head.NONE;
  private Optional<Duration> asked = Optional.empty();

  /** Until a reply is judged. */
  private CallDecision decision = CallDecision.noReply("the attempt ended before the reply");

  OutsideCall(CallParts parts, TargetLimiter limiter, Request request, Call call, JobSpan span) {
    this.span = span;
    this.parts = parts;
    this.limiter = limiter;
    this.request = request;
    this.call = call;
  }

  @SuppressWarnings("try")
  CallDecision send(Sending sending, ReplyRoom room) throws Exception {
    sending.addHeaders(span.headers());
    try (Scope unused = span.enter()) {
      reply = sending.send(room);
      head = reply.head();
      asked = reply.retryAfter();
      decision = request.judge(reply, room);
    } catch (Sending.NoReply e) {
      String why = String.valueOf(e.getMessage());
      decision =
          e.wasSent()
              ? CallDecision.noReply(why)
              : new CallDecision(Outcome.UNREACHABLE, Fault.UNAVAILABLE, Next.FAIL, why);
    } catch (ReplyRoom.TooLarge e) {
      decision =
          new CallDecision(Outcome.UNKNOWN, Fault.OWN, Next.DIE, String.valueOf(e.getMessage()));
    }
    return decision;
  }

  /** Also after {@link #send} has thrown: an open call would keep its place under maxConcurrent. */
  CompletableFuture<Long> record(@Nullable Checkpoint checkpoint) {
    Bill bill = request.bill(decision.outcome(), reply);
    endSpan(bill);
    Ending ending =
        new Ending(
            call,
            decision.outcome(),
            isThrough(),
            /* counts= */ decision.fault() != Fault.OWN,
            head,
            latency(),
            decision.detail(),
            bill,
            checkpoint);
    // The result is all that is needed of it from here on, and it may be large.
    reply = null;
    return limiter.calls.end(ending).whenComplete((at, failure) -> limiter.ended(head));
  }

  /** Its attempt has given it up. Unless that was for a timeout, it shows nothing of the target. */
  void abandon(boolean timedOut) {
    Fault fault = timedOut ? Fault.DOUBTFUL : Fault.OWN;
    String detail = timedOut ? "no reply came within the attempt's timeout" : decision.detail();
    decision = new CallDecision(decision.outcome(), fault, Next.FAIL, detail, null);
  }

  CallDecision decision() {
    return decision;
  }

  /**
   * Whether it shows that calls get through. For a probe, "no such model" does too: a pause would
   * keep the jobs from failing with that error.
   */
  boolean isThrough() {
    return decision.fault() == Fault.THROUGH
        || (decision.fault() == Fault.OWN && call.claim() == null);
  }

  Optional<Duration> asked() {
    return asked;
  }

  Evidence evidence(boolean changed) {
    return limiter.calls.evidence(call, decision.fault() == Fault.RATE, changed);
  }

  /** For a job's error. */
  String why() {
    String id = head.requestId();
    return limiter.callee.label()
        + ": "
        + decision.detail()
        + (id == null ? "" : " (request id " + id + ")");
  }

  /** Puts on record what its failure means for other calls, apart from a probe. */
  void apply(Verdict verdict) {
    Pauses pauses = parts.pauses();
    Duration hold = Collections.max(List.of(verdict.hold(), SHORTEST_HOLD));
    boolean satOut = verdict.fate() == Fate.RESEND;
    for (Effect effect : verdict.effects()) {
      switch (effect) {
        case BLAME -> limiter.calls.blame(call);
        case PAUSE -> pause();
        case HOLD_LANE -> pauses.holdLane(refused(), satOut ? Duration.ZERO : hold);
        case SLOW_LIMITED, SLOW_ALL ->
            pauses.lowerRate(
                refused(),
                new Pauses.Limit(asked, satOut ? hold : Duration.ZERO, effect == Effect.SLOW_ALL),
                limiter.status().pace());
        case FORGET_RATE -> pauses.forgetRate(limiter.target);
        case PROBE -> {}
      }
    }
  }

  /** Has all workers stop calling, until a call gets through. */
  void pause() {
    Kind kind =
        switch (decision.outcome()) {
          case QUOTA, RATE_LIMIT -> Kind.QUOTA;
          case KEY -> Kind.KEY;
          case REJECTED -> Kind.REFUSED;
          default -> Kind.DOWN;
        };
    boolean isProbe = call.claim() == null;
    Duration open =
        RefusalRule.staysOpen(
            isProbe, Duration.ofMillis(isProbe ? evidence(/* changed= */ false).quietMillis() : 0));
    Duration firstTry =
        Collections.min(
            List.of(Collections.max(List.of(open, FIRST_TRY)), limiter.callee.allowance().probe()));
    parts.pauses().pause(refused(), new Pauses.Pause(kind, open, firstTry));
    limiter.wake();
  }

  private Pauses.Refused refused() {
    return new Pauses.Refused(
        limiter.target, parts.worker(), call, String.valueOf(decision.detail()));
  }

  private void endSpan(Bill bill) {
    if (span.isRecording()) {
      String outcome = decision.outcome().name().toLowerCase(Locale.ROOT);
      span.with("http.response.status_code", head.status()).with("waybill.outcome", outcome);
      request.describe(span, reply, bill);
      if (decision.outcome() != Outcome.OK) {
        span.fail(head.status() >= 300 ? String.valueOf(head.status()) : outcome);
      }
    }
    span.close();
  }

  private Duration latency() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}

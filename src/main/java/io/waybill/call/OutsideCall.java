package io.waybill.call;

import io.opentelemetry.context.Scope;
import io.waybill.attempt.ReplyRoom;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.wire.Reply;
import io.waybill.call.wire.Sending;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Ending;
import io.waybill.ledger.calls.Calls.Head;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.calls.Pauses.Kind;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request that has its turn: how it ended, the record of that, and the pause that it can bring.
 */
final class OutsideCall {
  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);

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
  private CallDecision decision =
      new CallDecision(
          Outcome.UNKNOWN, Fault.UNCLEAR, Next.FAIL, "the attempt ended before the reply");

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
              ? request.lost(why, latency())
              : new CallDecision(Outcome.UNREACHABLE, Fault.UNCLEAR, Next.DELAY, why);
    } catch (ReplyRoom.TooLarge e) {
      decision =
          new CallDecision(Outcome.UNKNOWN, Fault.JOB, Next.DIE, String.valueOf(e.getMessage()));
    }
    return decision;
  }

  /** Also after {@link #send} has thrown: an open call would keep its place under maxConcurrent. */
  CompletableFuture<Long> record(boolean through, @Nullable Checkpoint checkpoint) {
    Bill bill = request.bill(decision.outcome(), reply);
    endSpan(bill);
    Ending ending =
        new Ending(
            call,
            decision.outcome(),
            through,
            head,
            latency(),
            decision.detail(),
            bill,
            checkpoint);
    // The result is all that is needed of it from here on, and it may be large.
    reply = null;
    return limiter.calls.end(ending).whenComplete((at, failure) -> limiter.ended());
  }

  Duration asked() {
    return asked.orElse(Duration.ZERO);
  }

  /** For a job's error. */
  String why() {
    String id = head.requestId();
    return limiter.callee.label()
        + ": "
        + decision.detail()
        + (id == null ? "" : " (request id " + id + ")");
  }

  /** Has all workers wait for as long as the server asks, and go on more slowly. */
  void slowDown() {
    parts
        .pauses()
        .limit(
            limiter.target,
            parts.worker(),
            call,
            String.valueOf(decision.detail()),
            asked,
            limiter.standing().pace());
    limiter.wake();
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
    Duration wait = asked().compareTo(LONGEST_PAUSE) < 0 ? asked() : LONGEST_PAUSE;
    parts
        .pauses()
        .pause(
            limiter.target,
            parts.worker(),
            call,
            new Pauses.Pause(
                kind,
                String.valueOf(decision.detail()),
                request.path(),
                wait,
                limiter.callee.allowance().probe()));
    limiter.wake();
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

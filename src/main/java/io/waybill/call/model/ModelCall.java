package io.waybill.call.model;

import io.waybill.attempt.Attempt;
import io.waybill.call.model.CallDecision.Next;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Calls.Call;
import io.waybill.ledger.models.Calls.Ending;
import io.waybill.ledger.models.Calls.Hold;
import io.waybill.ledger.models.Calls.Outcome;
import io.waybill.ledger.models.Calls.Turn;
import io.waybill.runtime.Halt;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call, from its turn until the ledger holds its ending, and whose fault a bad ending is. */
final class ModelCall {
  /** What a model's calls share. Made at the first, which brings the ledger. */
  record Shared(Calls calls, CallLimiter limiter, Server server, Meter meter, Streaks streaks) {}

  private static final Duration AT_ONCE = Duration.ofSeconds(2);
  private static final Duration SHORTEST_HOLD = Duration.ofMillis(100);
  private static final Duration LONGEST_HOLD = Duration.ofDays(1);

  /** After this, the jobs that keep a server failing are a likelier cause than an outage. */
  private static final Duration LONGEST_OUTAGE = Duration.ofHours(1);

  private final Shared open;
  private final Attempt attempt;
  private final Request request;
  private final Call call;
  private final Turn turn;
  private final long startNanos = System.nanoTime();
  private @Nullable Reply reply;

  ModelCall(Shared open, Attempt attempt, Request request, Call call, Turn turn) {
    this.open = open;
    this.attempt = attempt;
    this.request = request;
    this.call = call;
    this.turn = turn;
  }

  CallDecision fly(HttpRequest http) throws Exception {
    CallDecision decision;
    try (ReplyRoom room = new ReplyRoom(attempt)) {
      decision = send(http, room);
    } catch (ReplyRoom.TooLarge e) {
      decision = new CallDecision(Outcome.UNKNOWN, Next.DIE, String.valueOf(e.getMessage()));
    } catch (Exception | Error e) {
      Halt.ifOutOfMemory(e);
      // A call left open would keep its place under maxConcurrent until this worker stops.
      CallDecision lost =
          new CallDecision(Outcome.UNKNOWN, Next.FAIL, "the attempt ended before the reply");
      boolean ours =
          attempt.starts().isLeaving()
              || e instanceof OutOfMemoryError
              || e instanceof CancellationException;
      var unused = record(lost, ours ? null : hold(lost));
      throw e;
    }
    Hold hold = hold(decision);
    // The reply is kept here for as long as the database is away.
    record(decision, hold).get();
    String id = reply == null ? null : reply.requestId();
    return new CallDecision(
        decision.outcome(),
        hold == Hold.DOWN && isNoJobsFault() ? Next.WAIT : decision.next(),
        decision.detail() + (id == null ? "" : " (request id " + id + ")"),
        decision.result());
  }

  private CallDecision send(HttpRequest http, ReplyRoom room) throws Exception {
    attempt.startClock();
    try {
      reply = open.server().send(http, room);
    } catch (IOException | IllegalArgumentException e) {
      return open.server().judge(e);
    } finally {
      attempt.stopClock();
    }
    room.grow(ReplyTable.innerFootprint(request, reply));
    CallDecision decision = ReplyTable.judge(request, reply);
    // A job that alone is forbidden would otherwise pause the model each time it runs.
    if (decision.outcome() == Outcome.KEY
        && reply.status() == 403
        && turn == Turn.GO
        && open.calls().isSingledOut(call.claim())) {
      return new CallDecision(Outcome.REJECTED, Next.FAIL, decision.detail(), null);
    }
    return decision;
  }

  private @Nullable Hold hold(CallDecision decision) {
    boolean down =
        decision.next() != Next.DIE && open.streaks().isDown(call.claim(), decision.outcome());
    return switch (decision.outcome()) {
      case RATE_LIMIT -> Hold.RATE_LIMIT;
      case QUOTA -> Hold.QUOTA;
      case KEY -> Hold.KEY;
      case UNREACHABLE -> Hold.DOWN;
      case FAILED, UNKNOWN -> {
        if (down || (turn == Turn.PROBE && decision.next() == Next.FAIL)) {
          yield Hold.DOWN;
        }
        // An overloaded server may name a time too.
        yield reply != null && reply.retryAfter().isPresent() ? Hold.RATE_LIMIT : null;
      }
      case OK, UNUSABLE, REJECTED, UNSENT -> null;
    };
  }

  /**
   * A 500, a 504, or a probe that brings the server down again may be the job's own doing, and such
   * a job must come to an end. A proxy with nothing behind it hangs up at once.
   */
  private boolean isNoJobsFault() throws Exception {
    if (reply == null) {
      return turn != Turn.PROBE || System.nanoTime() - startNanos < AT_ONCE.toNanos();
    } else if (reply.status() == 502 || reply.status() == 503 || reply.status() == 529) {
      return true;
    }
    // The first attempt is spent, or bad jobs would stay fresh and pass for an outage again.
    // So is one that has paid for a call, or its job could pay again and again.
    return call.claim().failures() > 0
        && !attempt.isPaid()
        && open.calls().isLatelyDown(LONGEST_OUTAGE);
  }

  private CompletableFuture<?> record(CallDecision decision, @Nullable Hold hold) {
    Ending ending =
        new Ending(
            call,
            decision.outcome(),
            reply == null ? Calls.UNKNOWN : reply.status(),
            Duration.ofNanos(System.nanoTime() - startNanos),
            reply == null ? null : reply.requestId(),
            decision.detail(),
            open.meter().bill(request, decision.outcome(), reply),
            hold,
            holdFor(hold));
    return open.calls().end(ending).thenRun(open.limiter()::wake);
  }

  private Duration holdFor(@Nullable Hold hold) {
    if (reply == null || (hold != Hold.RATE_LIMIT && hold != Hold.DOWN)) {
      return Duration.ZERO;
    }
    long asked =
        reply
            .retryAfter()
            .orElseGet(() -> hold == Hold.DOWN ? Duration.ZERO : open.streaks().guessWait())
            .toMillis();
    return Duration.ofMillis(
        Math.min(Math.max(asked, SHORTEST_HOLD.toMillis()), LONGEST_HOLD.toMillis()));
  }
}

package io.waybill.model;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.ServerFailure;
import io.waybill.job.Texts;
import io.waybill.ledger.Attempt;
import io.waybill.ledger.Calls;
import io.waybill.ledger.Calls.Bill;
import io.waybill.ledger.Calls.Call;
import io.waybill.ledger.Calls.Ending;
import io.waybill.ledger.Calls.Hold;
import io.waybill.ledger.Calls.Outcome;
import io.waybill.ledger.Calls.Turn;
import io.waybill.model.Verdict.Next;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One named model in one process, and the order of a call: wait, record, send, record, answer. */
final class Model {
  private static final Logger LOG = LoggerFactory.getLogger(Model.class);
  private static final Duration AT_ONCE = Duration.ofSeconds(2);
  private static final Duration SHORTEST_HOLD = Duration.ofMillis(100);
  private static final Duration LONGEST_HOLD = Duration.ofDays(1);

  /** Settings are read once, so nothing opens this but a restart. */
  private static final Attempt.Gate UNSET = () -> Attempt.Passage.SHUT;

  /** A call that may go better another time. */
  static final class CallFailed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CallFailed(String message) {
      super(message);
    }
  }

  /** Made at the first call, which brings the ledger. */
  private record Line(Calls calls, Turnstile turnstile, Server server) {}

  private final ModelSettings settings;
  private final Meter meter;
  private final Streaks streaks = new Streaks();
  private final Set<String> warnedQueues = ConcurrentHashMap.newKeySet();
  private final long createdNanos = System.nanoTime();
  private @Nullable Line line;

  Model(ModelSettings settings) {
    this.settings = settings;
    this.meter = new Meter(settings.prices(), settings.allowance().tokenGap());
  }

  ModelSettings settings() {
    return settings;
  }

  /** The route's new body. Only the time that the server takes counts against the job's timeout. */
  @Nullable Object call(Attempt attempt, Request request) throws Exception {
    Optional<String> missing = settings.missing(request);
    if (missing.isPresent()) {
      throw unset(attempt, missing.get());
    }
    Line open = line(attempt);
    HttpRequest http = open.server().prepare(request);
    long sinceNanos = System.nanoTime();
    attempt.stopClock();
    try {
      while (true) {
        Call call = meter.estimate(attempt.claim(), request);
        Turn turn = open.turnstile().await(attempt, call, sinceNanos);
        Verdict verdict = new Flight(open, attempt, request, call, turn).fly(http);
        String why = "model " + settings.name() + ": " + verdict.detail();
        switch (verdict.next()) {
          case RESULT -> {
            attempt.markPaid();
            return verdict.result();
          }
          case FAIL -> throw new CallFailed(why);
          case DIE -> throw new PermanentFailure(why);
          case WAIT -> LOG.debug("{}", Texts.oneLine(why));
        }
      }
    } finally {
      attempt.startClock();
    }
  }

  synchronized void close() {
    if (line != null) {
      line.turnstile().close();
      line.server().close();
    }
  }

  private synchronized Line line(Attempt attempt) {
    if (line == null) {
      Calls calls = calls(attempt);
      line =
          new Line(
              calls,
              new Turnstile(
                  settings.name(),
                  attempt.ledger(),
                  calls,
                  createdNanos,
                  call -> unsent(calls, call)),
              new Server(Objects.requireNonNull(settings.url()), settings.key()));
    }
    return line;
  }

  private Calls calls(Attempt attempt) {
    return new Calls(attempt.ledger(), attempt.worker(), settings.name(), settings.allowance());
  }

  private RetryLater unset(Attempt attempt, String advice) {
    attempt.holdQueue(UNSET);
    String why = "model " + settings.name() + " is not set up: " + advice;
    String queue = attempt.claim().queue();
    if (warnedQueues.add(queue)) {
      LOG.warn("queue={} waits, because {}", queue, why);
      try {
        calls(attempt).reportUnset(queue, advice);
      } catch (ServerFailure e) {
        LOG.debug("Only the jobs' errors will say so: {}", e.getMessage());
      }
    }
    return new RetryLater(Duration.ZERO, why);
  }

  private static void unsent(Calls calls, Call call) {
    Bill none = new Bill(0, 0, 0, BigDecimal.ZERO);
    var unused =
        calls.end(
            new Ending(
                call,
                Outcome.UNSENT,
                Calls.UNKNOWN,
                Duration.ZERO,
                null,
                null,
                none,
                null,
                Duration.ZERO));
  }

  /** One call, from its turn until the ledger holds its ending. */
  private final class Flight {
    private final Line open;
    private final Attempt attempt;
    private final Request request;
    private final Call call;
    private final Turn turn;
    private final long startNanos = System.nanoTime();
    private @Nullable Reply reply;

    Flight(Line open, Attempt attempt, Request request, Call call, Turn turn) {
      this.open = open;
      this.attempt = attempt;
      this.request = request;
      this.call = call;
      this.turn = turn;
    }

    Verdict fly(HttpRequest http) throws Exception {
      Verdict verdict;
      try {
        verdict = send(http);
      } catch (Exception | Error e) {
        // A call left open would keep its place under maxConcurrent until this worker stops.
        Verdict lost =
            new Verdict(Outcome.UNKNOWN, Next.FAIL, "the attempt ended before the reply");
        var unused = record(lost, attempt.isLeaving() ? null : hold(lost));
        throw e;
      }
      Hold hold = hold(verdict);
      // The reply is kept here for as long as the database is away.
      record(verdict, hold).get();
      String id = reply == null ? null : reply.requestId();
      return new Verdict(
          verdict.outcome(),
          hold == Hold.DOWN && isNoJobsFault() ? Next.WAIT : verdict.next(),
          verdict.detail() + (id == null ? "" : " (request id " + id + ")"),
          verdict.result());
    }

    private Verdict send(HttpRequest http) throws Exception {
      attempt.startClock();
      try {
        reply = open.server().send(http);
      } catch (IOException | IllegalArgumentException e) {
        return open.server().judge(e);
      } finally {
        attempt.stopClock();
      }
      Verdict verdict = ReplyTable.judge(request, reply);
      // A job that alone is forbidden would otherwise pause the model each time it runs.
      if (verdict.outcome() == Outcome.KEY
          && reply.status() == 403
          && turn == Turn.GO
          && open.calls().isSingledOut(call.claim())) {
        return new Verdict(Outcome.REJECTED, Next.FAIL, verdict.detail(), null);
      }
      return verdict;
    }

    private @Nullable Hold hold(Verdict verdict) {
      boolean down = verdict.next() != Next.DIE && streaks.isDown(call.claim(), verdict.outcome());
      return switch (verdict.outcome()) {
        case RATE_LIMIT -> Hold.RATE_LIMIT;
        case QUOTA -> Hold.QUOTA;
        case KEY -> Hold.KEY;
        case UNREACHABLE -> Hold.DOWN;
        case FAILED, UNKNOWN -> {
          if (down || (turn == Turn.PROBE && verdict.next() == Next.FAIL)) {
            yield Hold.DOWN;
          }
          // An overloaded server may name a time too.
          yield reply != null && reply.retryAfter().isPresent() ? Hold.RATE_LIMIT : null;
        }
        case OK, UNUSABLE, REJECTED, UNSENT -> null;
      };
    }

    /**
     * A 500, a 504, or a probe that brings the server down again may be the job's own doing, and
     * such a job must come to an end. A proxy with nothing behind it hangs up at once.
     */
    private boolean isNoJobsFault() {
      if (reply == null) {
        return turn != Turn.PROBE || System.nanoTime() - startNanos < AT_ONCE.toNanos();
      }
      return reply.status() == 502 || reply.status() == 503 || reply.status() == 529;
    }

    private CompletableFuture<?> record(Verdict verdict, @Nullable Hold hold) {
      Ending ending =
          new Ending(
              call,
              verdict.outcome(),
              reply == null ? Calls.UNKNOWN : reply.status(),
              Duration.ofNanos(System.nanoTime() - startNanos),
              reply == null ? null : reply.requestId(),
              verdict.detail(),
              meter.bill(request, verdict.outcome(), reply),
              hold,
              holdFor(hold));
      return open.calls().end(ending).thenRun(open.turnstile()::wake);
    }

    private Duration holdFor(@Nullable Hold hold) {
      if (reply == null || (hold != Hold.RATE_LIMIT && hold != Hold.DOWN)) {
        return Duration.ZERO;
      }
      long asked =
          reply
              .retryAfter()
              .orElseGet(() -> hold == Hold.DOWN ? Duration.ZERO : streaks.guessWait())
              .toMillis();
      return Duration.ofMillis(
          Math.min(Math.max(asked, SHORTEST_HOLD.toMillis()), LONGEST_HOLD.toMillis()));
    }
  }
}

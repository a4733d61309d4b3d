package io.waybill.job;

import io.waybill.job.worker.Rate;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/**
 * Workers with a backlog and a server with a limit, in simulated seconds. It keeps the counts that
 * {@code begin_calls}, {@code end_calls} and {@code limit-target.sql} keep for {@link Pace}.
 */
final class PacedCalls {
  /** How the server writes the time until it has room. */
  enum RetryAfter {
    EXACT,
    WHOLE_SECONDS,
    ABSENT
  }

  private static final double REPLY_SECONDS = 3;

  private record Event(double at, Runnable action) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingDouble(Event::at));
  private final Deque<Double> admittedStarts = new ArrayDeque<>();
  private final Random random;
  private final DoubleUnaryOperator server;
  private final RetryAfter retryAfter;
  private final double statedRate;
  private Pace learned = Pace.UNKNOWN;
  private double now;
  private double nextAt;
  private double until;
  private double recent;
  private double recentAt;
  private double stated;
  private double learnedAt;
  private long callsSince;
  private double limitedSince = -60;
  private double throughAt = -60;
  private long admitted;
  private long refused;

  /** {@code server} gives the wait for a call that arrives at a time, or 0 if it admits it. */
  PacedCalls(long seed, DoubleUnaryOperator server, RetryAfter retryAfter, double statedRate) {
    this.random = new Random(seed);
    this.server = server;
    this.retryAfter = retryAfter;
    this.statedRate = statedRate;
    after(0, this::begin);
  }

  /** Runs until the server has admitted so many calls in all, and gives the time. */
  double finish(long calls) {
    while (admitted < calls) {
      Event next = events.remove();
      now = next.at();
      next.action().run();
    }
    return now;
  }

  double refusedShare() {
    return refused / (double) (admitted + refused);
  }

  private void begin() {
    if (Math.max(nextAt, until) <= now) {
      Pace pace = pace();
      nextAt =
          Math.max(nextAt, now - Rate.SLACK_SECONDS)
              + Math.max(
                  pace.recent() + 1 > Pace.FIRST_CALLS - 1 ? pace.rampGap() : 0, pace.requestGap());
      recent = pace.recent() + 1;
      recentAt = now;
      callsSince++;
      double start = now;
      after(0.02 * random.nextDouble(), () -> arrive(start));
    }
    double rest = Math.max(nextAt, until) - now;
    after(rest > 0 ? rest + 0.005 * random.nextDouble() : 0, this::begin);
  }

  private void arrive(double start) {
    double wait = server.applyAsDouble(now);
    if (wait > 0) {
      refused++;
      after(0.02, () -> limit(start, wait));
    } else {
      admitted++;
      admittedStarts.addFirst(start);
      after(
          REPLY_SECONDS,
          () -> {
            throughAt = Math.max(throughAt, start);
            readHeaders();
          });
    }
  }

  private void readHeaders() {
    if (stated != statedRate && !learned.limited()) {
      learnedAt = now;
      callsSince = 0;
    }
    stated = statedRate;
  }

  private void limit(double start, double exact) {
    readHeaders();
    boolean first = start > learnedAt || !learned.limited();
    if (limitedSince <= throughAt || since(limitedSince) > since(start - 0.1)) {
      limitedSince = now;
    }
    double lasted = now - limitedSince;
    double asked =
        switch (retryAfter) {
          case EXACT -> Math.max(exact, 0.02);
          case WHOLE_SECONDS -> Math.ceil(exact);
          case ABSENT -> 0;
        };
    if (asked > 0 || first) {
      until = Math.max(until, now + (asked > 0 ? asked : Math.min(Math.max(lasted, 1), 60)));
      nextAt = Math.max(nextAt, until);
    }
    if (first) {
      learned =
          pace()
              .after(
                  new Pace.Refusal(
                      asked > 0 ? asked : lasted,
                      Math.min(since(start - 1.03), since(start - 1) + 1),
                      since(start - 10),
                      since(start - 60)));
      learnedAt = now;
      callsSince = 0;
    }
  }

  private long since(double time) {
    return admittedStarts.stream().takeWhile(start -> start > time).count();
  }

  private Pace pace() {
    return new Pace(
        recent * Math.exp((recentAt - now) / 10),
        throughAt > now - 60,
        stated,
        0,
        learned.countedRate(),
        learned.restartRate(),
        now - learnedAt,
        callsSince,
        learned.limited());
  }

  private void after(double seconds, Runnable action) {
    events.add(new Event(now + seconds, action));
  }
}

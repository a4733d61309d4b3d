package io.waybill.bench;

import io.waybill.support.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Times a contestant through backlogs. A round is timed from a tenth of its jobs to nine tenths,
 * and counts only if every job then has its result.
 */
final class Drain {
  /** On two cores the JIT is busy for about this long. */
  static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("bench.warmUp", 20));

  static final int ROUNDS = 3;
  private static final int ROUND_SECONDS = 5;
  private static final int MOST_PER_ROUND = 200_000;

  private final AtomicLong steps = new AtomicLong();
  private volatile Window window = new Window(0, 0);
  private long total;
  private double rate = 2000;

  private static final class Window {
    final long first;
    final long last;
    final CountDownLatch closed = new CountDownLatch(1);
    volatile long openedNanos;
    volatile long closedNanos;

    Window(long first, long last) {
      this.first = first;
      this.last = last;
    }
  }

  /** The contestant calls this once per job. */
  void step() {
    long count = steps.incrementAndGet();
    Window now = window;
    if (count == now.first) {
      now.openedNanos = System.nanoTime();
    } else if (count == now.last) {
      now.closedNanos = System.nanoTime();
      now.closed.countDown();
    }
  }

  void warmUp(Contestant contestant) throws Exception {
    for (double seconds = 0; seconds < WARM_UP.toSeconds(); ) {
      int jobs = usualSize();
      seconds += jobs / round(contestant, jobs);
    }
  }

  Figure measure(String name, Contestant contestant, int jobs) throws Exception {
    List<Double> rates = new ArrayList<>();
    for (int i = 0; i < ROUNDS; i++) {
      rates.add(round(contestant, jobs));
    }
    return Figure.of(name, "jobs/s", rates);
  }

  /** A round of some seconds, going by the last one's rate. */
  double round(Contestant contestant) throws Exception {
    return round(contestant, usualSize());
  }

  double round(Contestant contestant, int jobs) throws Exception {
    fill(contestant, jobs);
    return drain(contestant);
  }

  void fill(Contestant contestant, int jobs) throws Exception {
    contestant.fill(total, jobs);
    window = new Window(total + jobs / 10, total + jobs - jobs / 10);
    total += jobs;
  }

  double drain(Contestant contestant) throws Exception {
    Window timed = window;
    contestant.start();
    if (!timed.closed.await(10, TimeUnit.MINUTES)) {
      throw new IllegalStateException("the backlog did not drain");
    }
    Patience.until("every step", () -> steps.get() >= total);
    Patience.until("every result", () -> contestant.finished() == total);
    contestant.stop();
    require(steps.get(), total);
    rate = (timed.last - timed.first) * 1e9 / (timed.closedNanos - timed.openedNanos);
    System.err.printf("  %,.0f jobs/s%n", rate);
    return rate;
  }

  static void require(long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException(found + " jobs where there should be " + expected);
    }
  }

  private int usualSize() {
    return (int) Math.min(MOST_PER_ROUND, rate * ROUND_SECONDS);
  }
}

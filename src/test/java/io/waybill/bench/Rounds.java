package io.waybill.bench;

import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * Times one contestant. A round ends at the time on the record of its last result, and counts only
 * if every job ran once and has its result.
 */
final class Rounds {
  static final int COUNT = 3;

  /** About how long a round lasts. Every other length follows from it. */
  static final double SECONDS = Double.parseDouble(System.getProperty("bench.seconds", "4"));

  /** On two cores the JIT is busy for about 20 s. */
  static final Duration WARM_UP = lengthOf(5);

  private static final int MOST_PER_ROUND = 200_000;

  record Round(int jobs, double seconds, Cpu cpu) {
    double rate() {
      return jobs / seconds;
    }

    double microsPerJob(double cpuSeconds) {
      return cpuSeconds * 1e6 / jobs;
    }
  }

  private final AtomicLong steps = new AtomicLong();
  private volatile long before;
  private volatile long total;
  private volatile Instant firstStep = Instant.EPOCH;
  private volatile CountDownLatch lastStep = new CountDownLatch(0);
  private double rate = 500;

  static Duration lengthOf(double rounds) {
    return Duration.ofMillis((long) (rounds * SECONDS * 1000));
  }

  /** The contestant calls this once per job. */
  void step() {
    long count = steps.incrementAndGet();
    if (count == before + 1) {
      firstStep = Instant.now();
    }
    if (count == total) {
      lastStep.countDown();
    }
  }

  void warmUp(Contestant contestant) throws Exception {
    long end = System.nanoTime() + WARM_UP.toNanos();
    do {
      // Short ones, so that the last knows the rate of a warm JVM.
      endToEnd(contestant, usualSize() / 2);
    } while (System.nanoTime() - end < 0);
  }

  /** Warms up, and then has a round in each of its turns. */
  Figure inTurns(String name, Site site, Contestant contestant) throws Exception {
    return inTurns(name, site, contestant, this::usualSize);
  }

  /** The same, with rounds of {@code size} jobs. */
  Figure inTurns(String name, Site site, Contestant contestant, IntSupplier size) throws Exception {
    warmUp(contestant);
    List<Double> rates = new ArrayList<>();
    for (int i = 0; i < COUNT; i++) {
      contestant.rest();
      Turn.await(site);
      contestant.resume();
      rates.add(endToEnd(contestant, size.getAsInt()).rate());
    }
    return Figure.of(name, "jobs/s", rates);
  }

  /** From the start of the submit, with the workers running. */
  Round endToEnd(Contestant contestant, int jobs) throws Exception {
    prepare(contestant, jobs);
    Cpu cpu = Cpu.used();
    Instant start = Instant.now();
    contestant.submit(before, jobs);
    double submit = seconds(start, Instant.now());
    Instant end = lastResult(contestant);
    return report(
        new Round(jobs, seconds(start, end), Cpu.used().since(cpu)),
        ", submitted in %.2f s".formatted(submit));
  }

  /** From the first step, with all of the jobs queued. */
  Round drain(WaybillWorker worker, int jobs) throws Exception {
    worker.stop();
    prepare(worker, jobs);
    worker.submit(before, jobs);
    Cpu cpu = Cpu.used();
    worker.start();
    Instant end = lastResult(worker);
    return report(new Round(jobs, seconds(firstStep, end), Cpu.used().since(cpu)), ", drain only");
  }

  /** The jobs for one round, going by the last one's rate. */
  int usualSize() {
    return (int) Math.max(200, Math.min(MOST_PER_ROUND, rate * SECONDS));
  }

  static void require(long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException(found + " jobs where there should be " + expected);
    }
  }

  static void sleep(Duration length) {
    long end = System.nanoTime() + length.toNanos();
    for (long left = length.toNanos(); left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  private void prepare(Contestant contestant, int jobs) throws Exception {
    lastStep = new CountDownLatch(1);
    before = total;
    total = before + jobs;
    contestant.prepare(before, jobs);
  }

  private Instant lastResult(Contestant contestant) throws InterruptedException {
    if (!lastStep.await(10, TimeUnit.MINUTES)) {
      require(steps.get(), total);
    }
    // Counting would take a core from the last commits.
    sleep(Duration.ofMillis(100));
    Patience.until("every result", () -> contestant.results().count() >= total);
    Contestant.Results results = contestant.results();
    require(results.count(), total);
    require(steps.get(), total);
    return results.last();
  }

  private Round report(Round round, String detail) {
    rate = round.rate();
    System.err.printf(
        "  %,.0f jobs/s: %,d in %.2f s%s; CPU us per job: PostgreSQL %.0f, RabbitMQ %.0f, JVM %.0f%n",
        rate,
        round.jobs(),
        round.seconds(),
        detail,
        round.microsPerJob(round.cpu().postgres()),
        round.microsPerJob(round.cpu().rabbit()),
        round.microsPerJob(round.cpu().jvm()));
    return round;
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e9;
  }
}

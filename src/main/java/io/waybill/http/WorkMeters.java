package io.waybill.http;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.retry.RetryPolicy.Outcome;
import io.waybill.job.worker.Observer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What this process has done, by queue. */
final class WorkMeters implements Observer {
  private final MeterRegistry registry;
  private final Map<String, Meters> queues = new ConcurrentHashMap<>();

  WorkMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Starts the queue's series at zero: Prometheus cannot see the rise to a series' first value. */
  void expect(String queue) {
    Meters unused = of(queue);
  }

  @Override
  public void published(String queue, PublishOutcome outcome) {
    count(of(queue).publishes, outcome.word());
  }

  @Override
  public void settled(String queue, Receipt receipt) {
    Meters meters = of(queue);
    Counter sent = receipt.required() == Receipt.Settlement.ACK ? meters.acks : meters.nacks;
    (receipt.sent() ? sent : meters.unsent).increment();
  }

  @Override
  public void duplicate(String queue) {
    of(queue).duplicates.increment();
  }

  @Override
  public void ran(String queue, long nanos) {
    of(queue).attemptTime.record(nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public void done(String queue, long commitNanos) {
    Meters meters = of(queue);
    count(meters.attempts, "done");
    meters.commitTime.record(commitNanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public void parked(String queue) {
    count(of(queue).attempts, "parked");
  }

  @Override
  public void failed(String queue, Outcome outcome) {
    count(
        of(queue).attempts,
        switch (outcome) {
          case FAILED -> "failed";
          case POSTPONED -> "postponed";
          case INTERRUPTED -> "interrupted";
          case DEAD, REFUSED -> "dead";
        });
  }

  private Meters of(String queue) {
    Meters known = queues.get(queue);
    return known != null ? known : queues.computeIfAbsent(queue, key -> new Meters(registry, key));
  }

  private static void count(Map<String, Counter> byOutcome, String outcome) {
    Objects.requireNonNull(byOutcome.get(outcome)).increment();
  }

  /** Looked up once, because the registry would sort and hash the tags for every job. */
  private static final class Meters {
    private final MeterRegistry registry;
    private final String queue;
    final Map<String, Counter> publishes;
    final Map<String, Counter> attempts;
    final Counter acks;
    final Counter nacks;
    final Counter unsent;
    final Counter duplicates;
    final Timer attemptTime;
    final Timer commitTime;

    Meters(MeterRegistry registry, String queue) {
      this.registry = registry;
      this.queue = queue;
      publishes =
          byOutcome("publishes", "Publishes of jobs", "confirmed", "returned", "nacked", "unknown");
      attempts =
          byOutcome(
              "attempts",
              "Committed attempts",
              "done",
              "parked",
              "failed",
              "postponed",
              "interrupted",
              "dead");
      acks = counter("acks.sent", "Acks sent on a work queue");
      nacks = counter("nacks.sent", "Nacks sent on a work queue");
      unsent = counter("settlements.unsent", "Acks and nacks not sent: the channel was gone");
      duplicates = counter("duplicates", "Deliveries of done jobs, which were not run again");
      attemptTime =
          timer(
              "attempt",
              "Time in the route",
              10,
              50,
              250,
              1000,
              2500,
              10_000,
              30_000,
              120_000,
              600_000);
      commitTime =
          timer(
              "commit", "Time from a result to its commit", 2, 5, 10, 25, 50, 100, 250, 1000, 5000);
    }

    private Map<String, Counter> byOutcome(String name, String help, String... outcomes) {
      return Stream.of(outcomes)
          .collect(Collectors.toMap(word -> word, word -> counter(name, help, "outcome", word)));
    }

    private Counter counter(String name, String help, String... tags) {
      return Counter.builder("waybill." + name)
          .description(help)
          .tag("queue", queue)
          .tags(tags)
          .register(registry);
    }

    private Timer timer(String name, String help, long... bucketMillis) {
      return Timer.builder("waybill." + name)
          .description(help)
          .tag("queue", queue)
          .serviceLevelObjectives(
              LongStream.of(bucketMillis).mapToObj(Duration::ofMillis).toArray(Duration[]::new))
          .register(registry);
    }
  }
}

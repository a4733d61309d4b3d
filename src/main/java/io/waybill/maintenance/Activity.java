package io.waybill.maintenance;

import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.retry.RetryPolicy.Outcome;
import io.waybill.job.worker.Observer;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.reports.QueueStats;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts this process's attempts for the ledger's throughput, and tells the metrics of it all. */
public final class Activity implements Observer {
  private static final Duration EVERY = Duration.ofSeconds(2);

  private record Unrecorded(LongAdder done, LongAdder failed) {}

  private final Map<String, Unrecorded> queues = new ConcurrentHashMap<>();
  private final Ledger ledger;
  private long foldAtNanos = System.nanoTime();
  private volatile Observer metrics = new Observer() {};

  public Activity(Ledger ledger) {
    this.ledger = ledger;
  }

  public void reportTo(Observer observer) {
    metrics = observer;
  }

  /** Moves the counts into the ledger. Through an outage they stay here. */
  public Duration runOnce() {
    queues.forEach(
        (queue, counts) -> {
          long done = counts.done().sum();
          long failed = counts.failed().sum();
          if (done + failed > 0) {
            new QueueStats(ledger).addThroughput(queue, done, failed);
            counts.done().add(-done);
            counts.failed().add(-failed);
            foldAtNanos = System.nanoTime();
          }
        });
    if (System.nanoTime() - foldAtNanos >= 0) {
      new QueueStats(ledger).foldCounts();
      // Cancels, expiries and pruning add rows too, with no attempt.
      foldAtNanos = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    }
    return EVERY;
  }

  @Override
  public void published(String queue, PublishOutcome outcome) {
    metrics.published(queue, outcome);
  }

  @Override
  public void settled(String queue, Receipt receipt) {
    metrics.settled(queue, receipt);
  }

  @Override
  public void duplicate(String queue) {
    metrics.duplicate(queue);
  }

  @Override
  public void ran(String queue, long nanos) {
    metrics.ran(queue, nanos);
  }

  @Override
  public void done(String queue, long commitNanos) {
    counts(queue).done().increment();
    metrics.done(queue, commitNanos);
  }

  @Override
  public void parked(String queue) {
    metrics.parked(queue);
  }

  @Override
  public void failed(String queue, Outcome outcome) {
    if (outcome != Outcome.POSTPONED && outcome != Outcome.INTERRUPTED) {
      counts(queue).failed().increment();
    }
    metrics.failed(queue, outcome);
  }

  private Unrecorded counts(String queue) {
    return queues.computeIfAbsent(queue, key -> new Unrecorded(new LongAdder(), new LongAdder()));
  }
}

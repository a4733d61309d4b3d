package io.waybill.ops;

import io.waybill.broker.QueueRemover;
import io.waybill.job.Conflict;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.QueueRows;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Removes a queue from the broker and the ledger. Its row goes last, so that this can be run again.
 */
public final class QueueDeletion {
  private static final int TRIES = 15;

  /** Times the try's number. PostgreSQL has a vacuum give way only to a wait of over a second. */
  private static final Duration PATIENCE = Duration.ofMillis(100);

  /** {@code fromBroker} is false for a queue that someone else manages, which is left there. */
  public record Deleted(String queue, long jobs, boolean fromBroker) {}

  private final Ledger ledger;

  QueueDeletion(Ledger ledger) {
    this.ledger = ledger;
  }

  /**
   * {@code amqpUrl} is asked for only if Waybill declared the queue.
   *
   * @throws Conflict if anything still needs the queue
   */
  public Deleted delete(String queue, Supplier<String> amqpUrl, Progress progress) {
    boolean declared = new Queues(ledger).named(queue).declared();
    QueueRows rows = new QueueRows(ledger, queue);
    try (QueueRemover broker = declared ? new QueueRemover(amqpUrl.get(), queue) : null) {
      refuseFor(queue, rows.use());
      if (broker != null) {
        refuseFor(queue, broker.remove(rows::hasAll));
      }
      long jobs = 0;
      for (int tries = 1; tries <= TRIES; tries++) {
        jobs += rows.dropHistory(progress);
        // A worker declares its queue before its first heartbeat names it.
        if (broker != null && broker.exists()) {
          throw refusal(queue, "a worker has just declared it again; stop that first");
        } else if (rows.dropQueue(PATIENCE.multipliedBy(tries))) {
          return new Deleted(queue, jobs, declared);
        }
        refuseFor(queue, rows.use());
        Blocking.sleep(PATIENCE.multipliedBy(tries));
      }
      throw refusal(
          queue,
          "a transaction that has submitted jobs is still open; try again when it has ended");
    }
  }

  private static void refuseFor(String queue, Optional<String> reason) {
    if (reason.isPresent()) {
      throw refusal(queue, reason.get());
    }
  }

  private static Conflict refusal(String queue, String reason) {
    return new Conflict("cannot delete " + queue + ": " + Texts.oneLine(reason));
  }
}

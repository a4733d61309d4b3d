package io.waybill.ledger.removal;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.SqlErrors;
import io.waybill.ledger.submit.Lookups;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** All that the ledger holds of one queue, for its deletion. */
public final class QueueRows {
  private static final Sql IN_USE = Sql.of(QueueRows.class, "queue-in-use");
  private static final Sql DROP_HISTORY = Sql.of(QueueRows.class, "drop-history");
  private static final Sql DROP_QUEUE = Sql.of(QueueRows.class, "drop-queue");

  private final Ledger ledger;
  private final String queue;

  public QueueRows(Ledger ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
  }

  /** What still needs the queue, and what to do about it. */
  public Optional<String> use() {
    return Optional.ofNullable(ledger.query(IN_USE, named()).get(0).textOrNull("why"));
  }

  /** Whether each of the ids is that of a job. */
  public boolean hasAll(List<String> ids) {
    return new Lookups(ledger).byId(queue, ids).stream().allMatch(Optional::isPresent);
  }

  /** Deletes the finished jobs and the calls, a bounded batch at a time, and counts the jobs. */
  public long dropHistory(Progress progress) {
    long jobs = 0;
    Row dropped;
    do {
      dropped = ledger.runThroughConflicts(DROP_HISTORY, named()).get(0);
      jobs += dropped.number("jobs");
      progress.reached("deleted", jobs);
    } while (dropped.number("jobs") + dropped.number("calls") > 0);
    return jobs;
  }

  /**
   * Deletes the rest. False if the queue is in use or has jobs again, or if a submit to any queue
   * has outlasted {@code patience}.
   */
  public boolean dropQueue(Duration patience) {
    try {
      return ledger
          .run(DROP_QUEUE, named().with("patience", patience.toMillis()))
          .get(0)
          .flag("dropped");
    } catch (ServerFailure e) {
      if (!SqlErrors.isConflict(e)) {
        throw e;
      }
      return false;
    }
  }

  private Parameters named() {
    return new Parameters().with("queue", queue);
  }
}

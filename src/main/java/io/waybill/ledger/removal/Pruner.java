package io.waybill.ledger.removal;

import io.waybill.job.JobState;
import io.waybill.job.payload.Content;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.queues.Queues;
import io.waybill.runtime.Progress;
import java.time.Duration;
import java.util.List;

/** Empties old finished jobs, a bounded batch at a time. */
public final class Pruner {
  private static final Sql PRUNABLE = Sql.of(Pruner.class, "prunable");
  private static final Sql LOCK = Sql.of(Pruner.class, "lock-pruning");
  private static final Sql PRUNE = Sql.of(Pruner.class, "prune");

  private final Ledger ledger;

  public Pruner(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Prunes the done and cancelled jobs that finished {@code age} ago, and counts them. */
  public long prune(List<Queues.Queue> queues, Duration age, boolean deadToo, Progress progress) {
    long pruned = 0;
    for (Queues.Queue queue : queues) {
      for (JobState state : JobState.values()) {
        Parameters stretch =
            new Parameters()
                .with("queue", queue.name())
                .word("state", state)
                .with("age", age.toMillis())
                .with("after", 0L);
        boolean more = state.isFinished() && (deadToo || state != JobState.DEAD);
        while (more) {
          List<Row> seen = ledger.run(PRUNABLE, stretch);
          pruned += prune(seen.stream().filter(row -> row.has("payload")).toList(), stretch);
          progress.reached("pruned", pruned);
          more = seen.stream().anyMatch(row -> !row.flag("young"));
          if (more) {
            stretch.with("after", seen.get(seen.size() - 1).number("seq"));
          }
        }
      }
    }
    return pruned;
  }

  private long prune(List<Row> old, Parameters stretch) {
    stretch
        .numbers("seqs", old, row -> row.number("seq"))
        .bytes("digests", old, row -> Content.valueDigest(row.bytes("payload")));
    if (old.isEmpty()) {
      return 0;
    }
    try (Transaction transaction = ledger.beginOwn()) {
      ledger.query(LOCK, stretch);
      long jobs = ledger.run(PRUNE, stretch).get(0).number("jobs");
      transaction.commit();
      return jobs;
    }
  }
}

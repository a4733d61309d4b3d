package io.waybill.ledger.jobs;

import io.waybill.job.Content;
import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Empties old finished jobs, a bounded batch at a time. */
public final class Pruner {
  private static final Sql PRUNABLE = Sql.of(Pruner.class, "prunable");
  private static final Sql PRUNE = Sql.of(Pruner.class, "prune");

  /** {@code next} is the {@code after} for the following batch, or null if there is none. */
  public record Batch(long pruned, @Nullable Long next) {}

  private final Ledger ledger;

  public Pruner(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Looks at the next jobs in a finished state, and prunes those that ended {@code age} ago. */
  public Batch prune(String queue, JobState state, Duration age, long after) {
    Parameters parameters =
        new Parameters()
            .with("queue", queue)
            .with("state", state.toString())
            .with("age", age.toMillis())
            .with("after", after);
    List<Row> seen = ledger.run(PRUNABLE, parameters);
    List<Row> old = seen.stream().filter(row -> row.has("body")).toList();
    parameters
        .texts("ids", old, row -> row.text("id"))
        .bytes("digests", old, row -> Content.valueDigest(row.bytes("body")));
    return new Batch(
        old.isEmpty() ? 0 : ledger.run(PRUNE, parameters).get(0).number("jobs"),
        seen.isEmpty() ? null : seen.get(seen.size() - 1).number("seq"));
  }
}

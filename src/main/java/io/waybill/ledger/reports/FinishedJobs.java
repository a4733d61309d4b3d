package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.reports.Listings.Page;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads done, dead and cancelled jobs together, in the order submitted. */
public final class FinishedJobs {
  private static final Sql FINISHED = Sql.of(FinishedJobs.class, "finished");

  /** {@code result} is JSON. {@code customId} is from the payload of a job that has none. */
  public record Finished(
      long seq,
      String id,
      JobState state,
      boolean pruned,
      @Nullable String result,
      @Nullable String error,
      @Nullable String customId) {}

  private final Ledger ledger;

  public FinishedJobs(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Some megabytes of jobs. Start after 0; the last page is an empty one. */
  public Page<Finished> page(String queue, long after) {
    List<Finished> jobs =
        ledger.run(FINISHED, new Parameters().with("queue", queue).with("after", after)).stream()
            .map(FinishedJobs::finished)
            .toList();
    return new Page<>(jobs, jobs.isEmpty() ? null : jobs.get(jobs.size() - 1).seq());
  }

  private static Finished finished(Row row) {
    return new Finished(
        row.number("seq"),
        row.text("id"),
        JobState.of(row.text("state")),
        row.flag("pruned"),
        row.textOrNull("result"),
        row.textOrNull("error"),
        row.textOrNull("custom_id"));
  }
}

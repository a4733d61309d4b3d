package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads jobs in the order submitted, a page at a time. */
public final class Listings {
  private static final Sql LIST = Sql.of(Listings.class, "list");

  private static final Sql SUMMARIES = Sql.of(Listings.class, "summaries");
  private static final Sql RESULTS = Sql.of(Listings.class, "results");

  /** The most jobs on one page. */
  public static final int MAX_PAGE = 1000;

  /** {@code next} is the {@code after} for the following page, or null if there is none. */
  public record Page<T>(List<T> items, @Nullable Long next) {}

  /**
   * A job without its payload and result.
   *
   * @param seq its place in the order submitted, and the cursor for the jobs after it
   * @param error the latest, which a job keeps until it is done
   * @param dueAt null while it waits for its turn as a suspect
   */
  public record JobSummary(
      String id,
      JobState state,
      int attempts,
      @Nullable String error,
      Instant createdAt,
      @Nullable Instant dueAt,
      @Nullable Instant finishedAt,
      @Nullable Instant prunedAt,
      long seq) {}

  /** A done job's result as the JSON text that was committed; null if the job was pruned. */
  public record Result(String id, @Nullable String json) {}

  private final Ledger ledger;

  public Listings(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Up to {@code limit} jobs in {@code state}, or in any if it is null. Start after 0. */
  public Page<JobSummary> page(String queue, @Nullable JobState state, long after, int limit) {
    return page(/* latestFirst= */ false, queue, state, after, limit);
  }

  /** The same, latest first. */
  public Page<JobSummary> newest(String queue, @Nullable JobState state, long after, int limit) {
    return page(/* latestFirst= */ true, queue, state, after == 0 ? Long.MAX_VALUE : after, limit);
  }

  private Page<JobSummary> page(
      boolean latestFirst, String queue, @Nullable JobState state, long after, int limit) {
    List<JobState> states = state == null ? List.of(JobState.values()) : List.of(state);
    Parameters page =
        new Parameters()
            .with("queue", queue)
            .words("states", states, each -> each)
            .with("latestFirst", latestFirst)
            .with("after", after)
            .with("limit", limit + 1);
    List<JobSummary> jobs = ledger.run(LIST, page).stream().map(Listings::summary).toList();
    return jobs.size() > limit
        ? new Page<>(jobs.subList(0, limit), jobs.get(limit - 1).seq())
        : new Page<>(jobs, null);
  }

  /** Those of the jobs that exist. */
  public Map<String, JobSummary> byId(String queue, List<String> ids) {
    return ledger.run(SUMMARIES, Parameters.keys(queue, ids)).stream()
        .map(Listings::summary)
        .collect(Collectors.toMap(JobSummary::id, job -> job, (first, same) -> first));
  }

  /** Some megabytes of results. The last page is an empty one. */
  public Page<Result> results(String queue, long after) {
    List<Row> rows =
        ledger.run(RESULTS, new Parameters().with("queue", queue).with("after", after));
    return new Page<>(
        rows.stream().map(row -> new Result(row.text("id"), row.textOrNull("result"))).toList(),
        rows.isEmpty() ? null : rows.get(rows.size() - 1).number("seq"));
  }

  static JobSummary summary(Row row) {
    return new JobSummary(
        row.text("id"),
        JobState.of(row.text("state")),
        row.integer("attempts"),
        row.textOrNull("error"),
        row.time("created_at"),
        row.timeOrNull("due_at"),
        row.timeOrNull("finished_at"),
        row.timeOrNull("pruned_at"),
        row.number("seq"));
  }
}

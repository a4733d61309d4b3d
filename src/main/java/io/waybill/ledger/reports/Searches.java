package io.waybill.ledger.reports;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Page;
import java.time.Instant;
import java.util.List;

/** Finds jobs. Each statement reads a bounded stretch of an index, however large the ledger. */
public final class Searches {
  private static final Sql SEARCH = Sql.of(Searches.class, "search");
  private static final Sql LATEST_DEAD = Sql.of(Searches.class, "latest-dead");
  private static final Sql FINISHED = Sql.of(Searches.class, "which-finished");
  private static final Sql SUBMITTERS = Sql.of(Searches.class, "submitters");

  public record JobKey(String queue, String id) {}

  public record Match(String queue, @JsonUnwrapped JobSummary job) {}

  /** A dead job, with the start of its error. */
  public record Death(String id, String error, Instant at) {}

  private final Ledger ledger;

  public Searches(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Jobs whose id starts with {@code prefix}, by id, so that an exact match comes first. */
  public List<Match> byIdPrefix(String prefix, List<String> queues, int limit) {
    Parameters search =
        new Parameters()
            .with("prefix", prefix)
            .texts("queues", queues, queue -> queue)
            .with("limit", limit);
    return ledger.run(SEARCH, search).stream()
        .map(row -> new Match(row.text("queue"), Listings.summary(row)))
        .toList();
  }

  /** The dead jobs that were submitted last, with the first {@code characters} of their errors. */
  public List<Death> latestDead(String queue, int limit, int characters) {
    Parameters dead =
        new Parameters().with("queue", queue).with("limit", limit).with("characters", characters);
    return ledger.run(LATEST_DEAD, dead).stream()
        .map(row -> new Death(row.text("id"), row.text("error"), row.time("finished_at")))
        .toList();
  }

  /** Those of {@code jobs} that have finished. */
  public List<JobKey> finished(List<JobKey> jobs) {
    Parameters keys =
        new Parameters().texts("queues", jobs, JobKey::queue).texts("ids", jobs, JobKey::id);
    return ledger.run(FINISHED, keys).stream().map(row -> jobs.get(row.integer("n") - 1)).toList();
  }

  /**
   * The ids of unfinished jobs that {@code actor} submitted. A page may be empty, and have a next.
   */
  public Page<String> unfinishedOf(String actor, String queue, long after) {
    List<Row> rows =
        ledger.run(SUBMITTERS, new Parameters().with("queue", queue).with("after", after));
    return new Page<>(
        rows.stream()
            .filter(row -> actor.equals(row.textOrNull("submitted_by")))
            .map(row -> row.text("id"))
            .toList(),
        rows.isEmpty() ? null : rows.get(rows.size() - 1).number("seq"));
  }
}

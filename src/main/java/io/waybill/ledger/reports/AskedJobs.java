package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the jobs of a family of queues, which are those whose names start alike. */
public final class AskedJobs {
  private static final Sql ASKED = Sql.of(AskedJobs.class, "asked");
  private static final Sql USAGE = Sql.of(AskedJobs.class, "asked-usage");

  public record Job(
      String queue,
      String id,
      JobState state,
      boolean pruned,
      @Nullable String result,
      @Nullable String error) {}

  /** Of the jobs whose calls have told their usage; {@code bytes} are those of their payloads. */
  public record Used(long jobs, long bytes, long inputTokens, long outputTokens) {}

  private final Ledger ledger;
  private final String family;

  public AskedJobs(Ledger ledger, String family) {
    this.ledger = ledger;
    this.family = family;
  }

  /** For each start of an id, its jobs, oldest first. Results come only {@code withResults}. */
  public List<List<Job>> startingWith(List<String> ids, boolean withResults) {
    List<List<Job>> jobs = Stream.<List<Job>>generate(ArrayList::new).limit(ids.size()).toList();
    Parameters wanted =
        new Parameters()
            .with("family", family)
            .texts("ids", ids, id -> id)
            .with("withResults", withResults);
    for (Row row : ledger.run(ASKED, wanted)) {
      jobs.get(row.integer("n") - 1).add(row.as(Job.class));
    }
    return jobs;
  }

  public Used used() {
    return ledger.query(USAGE, new Parameters().with("family", family)).get(0).as(Used.class);
  }
}

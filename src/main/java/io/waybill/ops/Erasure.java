package io.waybill.ops;

import io.waybill.job.Limits;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.removal.Eraser;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.runtime.Progress;
import java.util.List;

/**
 * Erases jobs with their descendants. Each call is safe to repeat, and completes one that broke
 * off.
 */
public final class Erasure {
  /** How many jobs were erased, descendants included, that had not been before. */
  public record Erased(long erased) {}

  private final Ledger ledger;
  private final Scopes scopes;

  Erasure(Ledger ledger, Scopes scopes) {
    this.ledger = ledger;
    this.scopes = scopes;
  }

  /** A mistake in any of the ids erases none of the jobs. */
  public Erased jobs(String queue, List<String> ids, String actor, Progress progress) {
    List<JobSummary> jobs = scopes.jobs(scopes.of(queue, null, null).queue(), ids);
    return new Erased(
        new Eraser(ledger, actor, progress).jobs(jobs.stream().map(JobSummary::seq).toList()));
  }

  public Erased group(String queue, String group, String actor, Progress progress) {
    return new Erased(
        new Eraser(ledger, actor, progress).group(scopes.of(queue, group, null).group()));
  }

  /** In every queue. */
  public Erased tenant(String tenant, String actor, Progress progress) {
    return new Erased(new Eraser(ledger, actor, progress).tenant(Limits.checkTenant(tenant)));
  }
}

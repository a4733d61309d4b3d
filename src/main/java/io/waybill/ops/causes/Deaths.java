package io.waybill.ops.causes;

import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some of the dead jobs: those of one {@link Cause}, if one is given, that had died by a time, if
 * one is. The time keeps an action to the jobs that an operator was shown.
 */
public record Deaths(@Nullable Cause cause, @Nullable Instant by) implements Predicate<JobSummary> {
  public static final Deaths ALL = new Deaths(null, null);

  public static Deaths of(@Nullable String cause, @Nullable Instant by) {
    return new Deaths(cause == null ? null : Cause.parse(cause), by);
  }

  @Override
  public boolean test(JobSummary job) {
    return (by == null || (job.finishedAt() != null && !job.finishedAt().isAfter(by)))
        && (cause == null
            || (job.error() != null && isOf(cause, Cause.of(job.error(), job.failedStep()))));
  }

  private static boolean isOf(Cause cause, Cause error) {
    return cause.stepAndKind().equals(error.stepAndKind()) && cause.covers(error);
  }

  /** It reads no more jobs than are grouped by cause, so a page may be short and have a next. */
  public Page<JobSummary> page(Listings listings, Scope scope, Order order, long after, int limit) {
    List<JobSummary> found = new ArrayList<>();
    Long next = after;
    for (int read = 0; next != null && read < Causes.MOST_JOBS; read += Listings.MAX_PAGE) {
      Page<JobSummary> dead =
          listings.page(scope, List.of(JobState.DEAD), order, next, Listings.MAX_PAGE);
      dead.items().stream().filter(this).forEach(found::add);
      if (found.size() > limit) {
        return Page.of(found, limit, JobSummary::seq);
      }
      next = dead.next();
    }
    return new Page<>(found, next);
  }
}

package io.waybill.ops.causes;

import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.OtherQueues;
import io.waybill.ops.access.Reach;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Dead jobs grouped by their {@link Cause}, largest group first.
 *
 * @param examined how many dead jobs were read
 * @param exact whether those are all, so that each group's count is exact
 * @param complete whether, besides, every group is listed
 * @param lastAt when the last of those jobs died
 */
public record Causes(
    List<Group> groups, int examined, boolean exact, boolean complete, @Nullable Instant lastAt) {
  static final int MOST_JOBS = 10_000;
  private static final int MOST_GROUPS = 50;
  private static final int MOST_IDS = 10;

  /**
   * {@code exampleId} and {@code exampleError} are those of the job that died last.
   *
   * @param ids those of the ten that died last
   */
  public record Group(
      String cause,
      int jobs,
      Instant lastAt,
      String exampleId,
      String exampleError,
      List<String> ids) {}

  /** Without the whole error, of which ten thousand could take much memory. */
  record Death(String id, Instant at, String gist, Cause cause) {
    static Death of(JobSummary job) {
      String error = Objects.toString(job.error(), "");
      return new Death(
          job.id(),
          Objects.requireNonNull(job.finishedAt()),
          Cause.gist(error),
          Cause.of(error, job.failedStep()));
    }
  }

  /** Of the dead jobs that were submitted last. */
  public static Causes in(Listings listings, Scope scope) {
    List<Death> deaths = new ArrayList<>();
    Long next = 0L;
    for (int read = 0; next != null && read < MOST_JOBS; read += Listings.MAX_PAGE) {
      Page<JobSummary> page =
          listings.page(scope, List.of(JobState.DEAD), Order.NEWEST, next, Listings.MAX_PAGE);
      page.items().stream().filter(job -> job.error() != null).map(Death::of).forEach(deaths::add);
      next = page.next();
    }
    return of(deaths, next == null);
  }

  static Causes of(List<Death> deaths, boolean exact) {
    List<Group> groups =
        SharedWords.group(deaths, Death::cause).entrySet().stream()
            .map(same -> group(same.getKey(), same.getValue()))
            .sorted(Comparator.comparing(Group::jobs).reversed().thenComparing(Group::cause))
            .toList();
    return new Causes(
        groups.stream().limit(MOST_GROUPS).toList(),
        deaths.size(),
        exact,
        exact && groups.size() <= MOST_GROUPS,
        deaths.stream().map(Death::at).max(Comparator.naturalOrder()).orElse(null));
  }

  /** A cause names no other queue, but its example may. */
  public Causes shownTo(Reach reach) {
    List<Group> shown =
        groups.stream()
            .map(
                each ->
                    new Group(
                        each.cause,
                        each.jobs,
                        each.lastAt,
                        each.exampleId,
                        String.valueOf(OtherQueues.hide(reach, each.exampleError)),
                        each.ids))
            .toList();
    return new Causes(shown, examined, exact, complete, lastAt);
  }

  private static Group group(Cause cause, List<Death> deaths) {
    List<Death> latest =
        deaths.stream().sorted(Comparator.comparing(Death::at).reversed()).limit(MOST_IDS).toList();
    Death last = latest.get(0);
    return new Group(
        cause.text(),
        deaths.size(),
        last.at(),
        last.id(),
        last.gist(),
        latest.stream().map(Death::id).toList());
  }
}

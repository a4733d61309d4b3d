package io.waybill.ops.inspect;

import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.Death;
import io.waybill.ledger.reports.Scope;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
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

  static Causes in(Listings listings, Scope scope) {
    List<Death> read = listings.latestDead(scope, MOST_JOBS + 1, Cause.CHARACTERS);
    List<Death> deaths =
        read.stream().limit(MOST_JOBS).sorted(Comparator.comparing(Death::at).reversed()).toList();
    List<Group> groups =
        deaths.stream()
            .collect(Collectors.groupingBy(death -> Cause.of(death.id(), death.error())))
            .entrySet()
            .stream()
            .map(same -> group(same.getKey(), same.getValue()))
            .sorted(Comparator.comparing(Group::jobs).reversed().thenComparing(Group::cause))
            .toList();
    boolean exact = read.size() == deaths.size();
    return new Causes(
        groups.stream().limit(MOST_GROUPS).toList(),
        deaths.size(),
        exact,
        exact && groups.size() <= MOST_GROUPS,
        deaths.isEmpty() ? null : deaths.get(0).at());
  }

  private static Group group(String cause, List<Death> latestFirst) {
    Death last = latestFirst.get(0);
    List<String> ids = latestFirst.stream().limit(MOST_IDS).map(Death::id).toList();
    return new Group(cause, latestFirst.size(), last.at(), last.id(), last.error(), ids);
  }
}

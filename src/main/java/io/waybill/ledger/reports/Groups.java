package io.waybill.ledger.reports;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.reports.Listings.Page;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads how groups stand. */
public final class Groups {
  private static final Sql GROUPS = Sql.of(Groups.class, "groups");
  private static final Sql ID = Sql.of(Groups.class, "group-id");

  /**
   * One group.
   *
   * @param jobs a count of its members for every state
   * @param percent of its members that have finished, rounded down
   * @param percentDone the same for those that are done
   * @param endedAt when the last of them finished; null until then
   * @param secondsLeft at the pace since it was last idle; null until a job has finished, and while
   *     none can run
   * @param cost of its members' and their descendants' model calls; null if none had a price
   * @param costIsPartial whether that leaves out calls whose cost is not known
   * @param then the queue that gets a job at its end
   * @param armed whether that job is still to come
   */
  public record Group(
      String queue,
      String name,
      Instant createdAt,
      Map<JobState, Long> jobs,
      int percent,
      int percentDone,
      @Nullable Instant endedAt,
      @Nullable Long secondsLeft,
      @Nullable BigDecimal cost,
      boolean costIsPartial,
      @Nullable BigDecimal budget,
      @Nullable String then,
      boolean armed,
      @JsonIgnore long id) {
    public boolean isFinished() {
      return percent == 100;
    }

    public Group with(@Nullable Long shownSecondsLeft, @Nullable String shownThen) {
      return new Group(
          queue,
          name,
          createdAt,
          jobs,
          percent,
          percentDone,
          endedAt,
          shownSecondsLeft,
          cost,
          costIsPartial,
          budget,
          shownThen,
          armed,
          id);
    }
  }

  private final Ledger ledger;

  public Groups(Ledger ledger) {
    this.ledger = ledger;
  }

  /** With a {@code tenant}, here and below, only a group that holds that tenant's jobs alone. */
  public Optional<Scope> scope(String queue, String name, @Nullable String tenant) {
    return ledger
        .run(ID, Scope.of(queue).forTenant(tenant).parameters().with("name", name))
        .stream()
        .findFirst()
        .map(row -> new Scope(queue, row.number("id"), tenant));
  }

  public Optional<Group> named(String queue, String name, @Nullable String tenant) {
    return read(List.of(queue), name, tenant, 0, 1).stream().findFirst();
  }

  /** The groups of those queues, latest first. Start after 0. */
  public Page<Group> page(List<String> queues, @Nullable String tenant, long after, int limit) {
    return Page.of(read(queues, "", tenant, after, limit + 1), limit, Group::id);
  }

  private List<Group> read(
      List<String> queues, String name, @Nullable String tenant, long after, int limit) {
    Parameters wanted =
        new Parameters()
            .texts("queues", queues, queue -> queue)
            .with("name", name)
            .with("tenant", Objects.toString(tenant, ""))
            .with("before", after == 0 ? Long.MAX_VALUE : after)
            .with("limit", limit);
    return ledger.run(GROUPS, wanted).stream()
        .collect(
            Collectors.groupingBy(row -> row.number("id"), LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(Groups::group)
        .toList();
  }

  private static Group group(List<Row> states) {
    Row row = states.get(0);
    QueueStats.Tally tally =
        new QueueStats.Tally(
            QueueStats.byState(states.stream().filter(each -> each.has("state")).toList()), 0);
    long lately = tally.total() - tally.unfinished() - row.number("busy_from");
    return new Group(
        row.text("queue"),
        row.text("name"),
        row.time("created_at"),
        tally.jobs(),
        tally.percent(),
        tally.total() == 0 ? 100 : (int) (100 * tally.count(JobState.DONE) / tally.total()),
        tally.unfinished() == 0 ? row.timeOrNull("last_at") : null,
        tally.secondsLeft(lately, Duration.between(row.time("busy_since"), row.time("now"))),
        row.has("cost") ? (BigDecimal) row.value("cost") : null,
        row.flag("cost_is_partial"),
        row.has("budget") ? (BigDecimal) row.value("budget") : null,
        row.textOrNull("then_queue"),
        row.flag("armed"),
        row.number("id"));
  }
}

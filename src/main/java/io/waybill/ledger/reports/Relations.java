package io.waybill.ledger.reports;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.ledger.db.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a job belongs to and waits for. What it does not have is null.
 *
 * @param pending what the ledger keeps a job back for
 * @param children those of its latest {@code waybill-map:}, or of its function's maps to one queue
 * @param signals the names of those that it has been sent
 * @param cost of its own and its descendants' model calls
 * @param costIsPartial whether that leaves out calls whose cost is not known
 */
public record Relations(
    @Nullable String tenant,
    Priority priority,
    @JsonIgnore Pending pending,
    @Nullable String group,
    @Nullable Parent parent,
    @Nullable Parked parked,
    @Nullable Children children,
    List<String> signals,
    @Nullable BigDecimal cost,
    boolean costIsPartial) {

  /**
   * How things stood at {@code now}, by the database's clock.
   *
   * @param turn what stands before its turn: {@code order}, {@code cap}, or only others' {@code
   *     turn}
   */
  public record Pending(@Nullable JobWait waitsFor, @Nullable String turn, Instant now) {}

  /** The job is the child at {@code index} of that one. */
  public record Parent(String queue, String id, int index) {}

  /**
   * Where a parked job waits.
   *
   * @param waitsFor {@code signal}, {@code time} or {@code children}
   * @param name the signal's, or the children's queue
   */
  public record Parked(String step, String waitsFor, String name, @Nullable Instant until) {}

  /** A count for every state. */
  public record Children(String queue, Map<JobState, Long> jobs) {}

  static Relations of(
      Row row, @Nullable Children children, @Nullable BigDecimal cost, boolean costIsPartial) {
    return new Relations(
        row.textOrNull("tenant"),
        row.flag("high") ? Priority.HIGH : Priority.NORMAL,
        new Pending(
            row.has("kind") ? JobWait.of(row) : null, row.textOrNull("turn"), row.time("now")),
        row.textOrNull("group_name"),
        row.has("parent_id")
            ? new Parent(row.text("parent_queue"), row.text("parent_id"), row.integer("place"))
            : null,
        row.has("step")
            ? new Parked(
                row.text("step"), row.text("kind"), row.text("name"), row.timeOrNull("deadline"))
            : null,
        children,
        row.has("signals") ? List.of(row.text("signals").split(" ")) : List.of(),
        cost,
        costIsPartial);
  }

  /** With nothing of its relatives in other queues than those {@code seen}. */
  public Relations seenIn(Predicate<String> seen) {
    boolean hidesWait =
        parked != null && parked.waitsFor().equals("children") && !seen.test(parked.name());
    return new Relations(
        tenant,
        priority,
        pending,
        group,
        parent != null && seen.test(parent.queue()) ? parent : null,
        hidesWait ? new Parked("waybill-map", "children", "", null) : parked,
        children != null && seen.test(children.queue()) ? children : null,
        signals,
        cost,
        costIsPartial);
  }
}

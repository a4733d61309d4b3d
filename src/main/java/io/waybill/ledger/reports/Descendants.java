package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts a job's latest children and adds up its family's cost, a page to a statement. */
final class Descendants {
  private static final Sql NEXT = Sql.of(Descendants.class, "next-children");
  private static final int PAGE = 2000;

  /** By queue, since a function's maps may have several in one stage. */
  private final Map<String, Map<JobState, Long>> counts = new HashMap<>();

  private final @Nullable String awaited;
  private @Nullable String queue;
  private @Nullable BigDecimal cost;
  private boolean lacksCost;

  /** For the job in a row of {@code relations.sql}. */
  Descendants(Ledger ledger, Row job) {
    awaited = "children".equals(job.textOrNull("kind")) ? job.text("name") : null;
    addCost(job);
    Deque<Parameters> cursors = new ArrayDeque<>();
    if (job.has("children_stage")) {
      cursors.push(childrenOf(List.of(job)));
    }
    while (!cursors.isEmpty()) {
      Parameters cursor = cursors.pop();
      List<Row> page = ledger.run(NEXT, cursor);
      page.forEach(each -> add(each, job));
      if (page.size() == PAGE) {
        Row last = page.get(PAGE - 1);
        cursors.push(
            cursor
                .with("parent", last.number("parent"))
                .with("stage", last.integer("parent_stage"))
                .with("place", last.integer("place")));
      }
      List<Row> parents = page.stream().filter(each -> each.flag("is_parent")).toList();
      if (!parents.isEmpty()) {
        cursors.push(childrenOf(parents));
      }
    }
  }

  /** Those in the queue that the job waits for, or else in that of the latest child. */
  Relations.@Nullable Children children() {
    String shown = counts.containsKey(awaited) ? awaited : queue;
    return shown == null
        ? null
        : new Relations.Children(shown, Objects.requireNonNull(counts.get(shown)));
  }

  /** With the job's own. Null if no call has a cost. */
  @Nullable BigDecimal cost() {
    return cost == null ? null : new BigDecimal(cost.stripTrailingZeros().toPlainString());
  }

  /** Whether that leaves out calls whose cost is not known. */
  boolean costIsPartial() {
    return cost != null && lacksCost;
  }

  private void add(Row descendant, Row job) {
    addCost(descendant);
    if (descendant.number("parent") == job.number("seq")
        && descendant.integer("parent_stage") == job.integer("children_stage")) {
      queue = descendant.text("queue");
      counts
          .computeIfAbsent(queue, any -> QueueStats.byState(List.of()))
          .merge(JobState.of(descendant.text("state")), 1L, Long::sum);
    }
  }

  private void addCost(Row job) {
    lacksCost |= job.number("lacks_cost") > 0;
    if (job.has("cost")) {
      BigDecimal own = (BigDecimal) job.value("cost");
      cost = cost == null ? own : cost.add(own);
    }
  }

  private static Parameters childrenOf(List<Row> parents) {
    return new Parameters()
        .numbers("parents", parents, parent -> parent.number("seq"))
        .with("parent", 0L)
        .with("stage", 0)
        .with("place", 0)
        .with("most", PAGE);
  }
}

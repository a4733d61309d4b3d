package io.waybill.ledger.property;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.support.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.sql.DataSource;

/** What the test does to the ledger's tables itself. It finds them, so a new one is covered. */
final class Tables {
  /** Their rows outlast a sequence. */
  private static final String LASTING = "('migration', 'worker', 'upgrade')";

  /** What remains once every job is finished and pruned. */
  private static final Set<String> KEPT =
      Set.of(
          "queue",
          "queue_turn",
          "job",
          "finished",
          "job_group",
          "finished_count",
          "group_count",
          "tenant_count",
          "call",
          "model",
          "target",
          "limited_lane",
          "step_cost",
          "spend",
          "queue_spend");

  record Job(long seq, String id, Seen.Job seen) {}

  private final DataSource source;
  private final List<String> tables;

  Tables(DataSource source) {
    this.source = source;
    tables =
        column(
            "select tablename from pg_tables where schemaname = 'waybill' and tablename not in "
                + LASTING);
  }

  void clear() {
    // Deleting a finished job writes a count.
    column("delete from waybill.finished;" + forEachTable("delete from waybill.%s", ";"));
  }

  /** Lets the worker judge claims at once after a jump of the clock, as if it had been up. */
  void makeWorkerSteady() {
    column("update waybill.worker set steady_since = now() - interval '1 day'");
  }

  List<Job> jobs() {
    Map<Long, String> names = new HashMap<>();
    Map<Long, Integer> children = new HashMap<>();
    return Database.query(
        source,
        """
        select seq, id, parent_seq, state, attempts, result_text, tenant, pruned_at is not null as pruned,
               (select kind from waybill.wait_of(seq)) as wait,
               array(select concat_ws(' ', step || ' ' || part,
                                      case when coalesce(part, '') not in ('begun', 'passed')
                                           then regexp_replace(convert_from(value, 'UTF8'), '^its child .*: ', '') end) collate "C"
                     from waybill.checkpoint where job = seq order by 1) as checkpoints,
               array(select name from waybill.signal where job = seq order by name) as signals,
               array(select concat_ws(' ', outcome, trim_scale(cost)) from waybill.calls c
                     where (c.queue, c.id) = (j.queue, j.id) order by started_at) as calls
        from waybill.jobs j where queue = 'q' order by seq
        """,
        row -> {
          long parent = row.getLong("parent_seq");
          String name =
              parent == 0
                  ? row.getString("id")
                  : names.get(parent) + "." + (children.merge(parent, 1, Integer::sum) - 1);
          names.put(row.getLong("seq"), name);
          return new Job(
              row.getLong("seq"),
              row.getString("id"),
              new Seen.Job(
                  name,
                  JobState.of(row.getString("state")),
                  row.getString("wait") == null ? null : Wait.Kind.of(row.getString("wait")),
                  row.getInt("attempts"),
                  row.getString("result_text"),
                  row.getString("tenant"),
                  row.getBoolean("pruned"),
                  texts(row, "checkpoints"),
                  texts(row, "signals"),
                  texts(row, "calls")));
        });
  }

  /** Removes a queue's jobs, none of which has started. */
  List<String> takePayloads(String queue) {
    return column(
        """
        with unfinished as (delete from waybill.live where queue = ?)
        delete from waybill.job where queue = ? returning convert_from(payload, 'UTF8')
        """,
        queue,
        queue);
  }

  /** The rows that hold any of the texts, in any column. */
  List<String> holding(List<String> texts) {
    List<String> forms = new ArrayList<>(texts);
    texts.forEach(text -> forms.add(HexFormat.of().formatHex(text.getBytes(UTF_8))));
    return rows().stream().filter(row -> forms.stream().anyMatch(row::contains)).toList();
  }

  /** The rows that a ledger whose jobs are all pruned should not have. */
  List<String> leftOver() {
    return rows().stream()
        .filter(row -> !KEPT.contains(row.substring(0, row.indexOf(' '))))
        // A pruned job can still be erased, and cancelled if it is dead.
        .filter(row -> !row.matches("event .*,(erased|cancelled),.*"))
        .toList();
  }

  /** Deleted rows would slow a long run down. */
  void vacuum() {
    column("vacuum " + forEachTable("waybill.%s", ","));
  }

  private List<String> rows() {
    return column(forEachTable("select '%1$s ' || t::text from waybill.%1$s t", " union all "));
  }

  private String forEachTable(String format, String between) {
    return tables.stream().map(format::formatted).collect(Collectors.joining(between));
  }

  private List<String> column(String sql, Object... parameters) {
    return Database.query(source, sql, row -> row.getString(1), parameters);
  }

  private static List<String> texts(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}

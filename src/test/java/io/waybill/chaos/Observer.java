package io.waybill.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.waybill.chaos.History.Effect;
import io.waybill.chaos.History.Row;
import io.waybill.chaos.Purchases.Bought;
import io.waybill.support.Database;
import io.waybill.support.Frame;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the jobs whose ids have one prefix, from outside the workers. */
final class Observer {
  /** The rows of {@code waybill.jobs}, with each child under the id in its payload. */
  private static final String JOBS =
      """
      (SELECT id, id AS message_id, %1$s FROM waybill.jobs WHERE starts_with(id, ?)
       UNION ALL
       SELECT substring(encode(payload_bytes, 'escape') FROM '"id":"([^"]+)'), id, %1$s FROM waybill.jobs
       WHERE parent_seq IS NOT NULL AND position(convert_to('"id":"' || ?, 'UTF8') IN payload_bytes) > 0) job
      """
          .formatted(
              "seq, queue, state, attempts, failures, interruptions, result_text, error, payload_bytes, created_at, due_at, started_at, finished_at");

  private final Rig rig;
  private final String prefix;
  private final Map<String, Set<String>> results = new ConcurrentHashMap<>();

  Observer(Rig rig, String prefix) {
    this.rig = rig;
    this.prefix = prefix;
  }

  /** The ids in any of these states. */
  Set<String> in(String... states) {
    return where("state = ANY (?)", (Object) states);
  }

  /** The ids whose row of {@code waybill.jobs} meets an SQL condition. */
  Set<String> where(String condition, Object... parameters) {
    return Set.copyOf(
        rig.query(
            "SELECT id FROM " + JOBS + "WHERE " + condition,
            row -> row.getString(1),
            Stream.concat(Stream.of(prefix, prefix), Stream.of(parameters)).toArray()));
  }

  Set<String> unfinished() {
    return in("pending", "queued", "running", "parked");
  }

  /** Reads the view, and remembers each result so that an overwrite or a second child shows. */
  Map<String, Row> rows() {
    var rows = new HashMap<String, Row>();
    for (Map.Entry<String, Row> job :
        select("id, state, attempts, result_text, error, finished_at", "", Observer::row)) {
      rows.put(job.getKey(), job.getValue());
      if (job.getValue().result() != null) {
        results
            .computeIfAbsent(job.getKey(), key -> ConcurrentHashMap.newKeySet())
            .add(job.getValue().result());
      }
    }
    return rows;
  }

  Map<String, List<Instant>> acks() {
    Map<String, String> names = new HashMap<>();
    select("message_id, id", "", row -> row.getString(2))
        .forEach(job -> names.put(job.getKey(), job.getValue()));
    return group(
        rig.wire.since(Instant.MIN, frame -> frame.is(Frame.Kind.ACK)).stream()
            .filter(ack -> Queue.isWorkQueue(ack.queue()))
            .flatMap(
                ack ->
                    ack.messageIds().stream()
                        .map(id -> Map.entry(names.getOrDefault(id, id), ack.at())))
            .filter(ack -> ack.getKey().startsWith(prefix)));
  }

  /** Each row under its first column. */
  private <T> List<Map.Entry<String, T>> select(
      String columns, String rest, Database.RowReader<T> reader) {
    return rig.query(
        "SELECT " + columns + " FROM " + JOBS + rest,
        row -> Map.entry(row.getString(1), reader.read(row)),
        prefix,
        prefix);
  }

  List<CountingService.Call> calls() {
    return rig.service.calls(call -> call.job().startsWith(prefix));
  }

  List<History> histories(Load load) {
    Collection<Job> jobs = load.accepted();
    Map<String, List<Instant>> acks = acks();
    Map<String, Row> rows = rows();
    Map<String, List<Effect>> effects = effects();
    Map<String, List<String>> calls =
        group(
            calls().stream()
                .filter(CountingService.Call::last)
                .map(call -> Map.entry(call.job(), Long.toString(call.number()))));
    Function<Job, Purchases> purchases = purchases(rows);
    var ties = new TiedEvidence(rig.service, calls(), rows, parkings(), load.tied.accepted());
    return jobs.stream()
        .map(
            job ->
                new History(
                    job.id(),
                    job.queue() == Queue.WRITING,
                    job.plannedFailures(),
                    rows.get(job.id()),
                    results.getOrDefault(job.id(), Set.of()),
                    effects.getOrDefault(job.id(), List.of()),
                    calls.getOrDefault(job.id(), List.of()),
                    purchases.apply(job),
                    acks.getOrDefault(job.id(), List.of()),
                    ties.waitOf(job),
                    ties.turnOf(job)))
        .toList();
  }

  List<GroupEnd> groupEnds(Load load, List<History> jobs) {
    Map<String, Instant> finished = jobs.stream().collect(toMap(History::id, History::finishedAt));
    var ends = new ArrayList<GroupEnd>();
    for (TiedLoad.Group group : load.tied.groups()) {
      long dead = group.members().stream().filter(job -> job.trick() == Step.Trick.REFUSE).count();
      ends.add(
          new GroupEnd(
              group.name(),
              "%s,%s,0".formatted(group.members().size() - dead, dead),
              group.members().stream()
                  .map(job -> finished.get(job.id()))
                  .max(Instant::compareTo)
                  .orElse(Instant.MIN),
              rig.service.notices(group.name())));
    }
    return ends;
  }

  private Map<String, Wait.Parked> parkings() {
    var first = new HashMap<String, Wait.Parked>();
    select(
            "id, e.attempt, e.at",
            "JOIN waybill.event e ON e.job = seq AND e.kind = 'parked' ORDER BY e.at",
            row -> new Wait.Parked(row.getInt(2), instant(row, 3)))
        .forEach(parking -> first.putIfAbsent(parking.getKey(), parking.getValue()));
    return first;
  }

  private Function<Job, Purchases> purchases(Map<String, Row> rows) {
    Map<String, Instant> recorded =
        rig
            .query(
                "SELECT number, min(pg_xact_commit_timestamp(xmin)) FROM recorded GROUP BY number",
                row -> Map.entry(row.getString(1), instant(row, 2)))
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    Map<String, List<Instant>> starts =
        group(rig.service.starts().stream().map(start -> Map.entry(start.job(), start.at())));
    Map<String, List<Bought>> bought =
        group(
            rig.service.sales().stream()
                .map(sale -> Map.entry(sale.job(), bought(sale, recorded))));
    Map<String, Set<String>> replies =
        calls().stream()
            .collect(
                toMap(call -> Long.toString(call.number()), call -> Set.copyOf(call.replies())));
    return job -> {
      Row row = rows.get(job.id());
      return new Purchases(
          job.kind().needs,
          starts.getOrDefault(job.id(), List.of()),
          bought.getOrDefault(job.id(), List.of()),
          row == null ? Set.of() : replies.getOrDefault(row.result(), Set.of()));
    };
  }

  private static Bought bought(CountingService.Sale sale, Map<String, Instant> recorded) {
    String number = Long.toString(sale.number());
    return new Bought(number, sale.request(), sale.at(), recorded.get(number));
  }

  private Map<String, List<Effect>> effects() {
    return group(
        rig
            .query(
                "SELECT job, call, pg_xact_commit_timestamp(xmin) FROM effect"
                    + " WHERE starts_with(job, ?)",
                row -> Map.entry(row.getString(1), new Effect(row.getString(2), instant(row, 3))),
                prefix)
            .stream());
  }

  private static Row row(ResultSet row) throws SQLException {
    return new Row(
        row.getString(2), row.getInt(3), row.getString(4), row.getString(5), instant(row, 6));
  }

  private static @Nullable Instant instant(ResultSet row, int column) throws SQLException {
    Timestamp time = row.getTimestamp(column);
    return time == null ? null : time.toInstant();
  }

  private static <T> Map<String, List<T>> group(Stream<Map.Entry<String, T>> entries) {
    return entries.collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }
}

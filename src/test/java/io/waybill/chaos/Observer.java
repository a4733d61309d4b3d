package io.waybill.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.waybill.chaos.History.Effect;
import io.waybill.chaos.History.Row;
import io.waybill.chaos.Purchases.Bought;
import io.waybill.support.Database;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the jobs whose ids have one prefix, from outside the workers. */
final class Observer {
  /**
   * Their rows of {@code waybill.jobs}, by key, with each descendant under the id in its payload.
   */
  private static final String JOBS =
      """
      (SELECT CASE WHEN parent_seq IS NULL THEN id
                   ELSE substring(encode(payload_bytes, 'escape') FROM '"id":"([^"]+)') END AS id,
              id AS message_id, seq, queue, state, attempts, failures, interruptions, result_text, error,
              payload_bytes, created_at, due_at, started_at, finished_at
       FROM waybill.jobs WHERE seq = ANY (ARRAY(
         WITH RECURSIVE own AS (
           SELECT seq FROM waybill.job WHERE id >= ? AND id < ? || '~'
           UNION ALL
           SELECT child.seq FROM own, LATERAL (SELECT seq FROM waybill.job WHERE parent = own.seq OFFSET 0) child)
         SELECT seq FROM own))) job
      """;

  final CallLog log;
  private final Rig rig;
  private final String prefix;
  private final Map<String, Set<String>> results = new ConcurrentHashMap<>();
  private final Map<String, String> idsByMessage = new ConcurrentHashMap<>();
  private Instant failedOverAt = Instant.MIN;
  private Set<String> finishedOnStandby = Set.of();
  private int restores;

  Observer(Rig rig, String prefix, CallLog log) {
    this.rig = rig;
    this.prefix = prefix;
    this.log = log;
  }

  boolean owns(String id) {
    return id.startsWith(prefix);
  }

  /**
   * Called before a lagging standby is promoted. The results, acks, turns and groups' ends that it
   * missed no longer count. Gives the jobs that it knows as finished.
   */
  Set<String> goBackToStandby() {
    failedOverAt = Instant.now();
    finishedOnStandby = in("done", "dead");
    results.keySet().retainAll(finishedOnStandby);
    List<String> known =
        rig.database.column(
            "SELECT id FROM waybill.jobs WHERE queue = ?", Queue.NOTICES.toString());
    log.notices.removeIf(notice -> owns(notice.group()) && !known.contains(notice.job()));
    return finishedOnStandby;
  }

  /** The ledger goes back to an older state, so each job may buy again what that lacks. */
  void noteRestore() {
    restores++;
  }

  private boolean isRemembered(String id, Instant at) {
    return at.isAfter(failedOverAt) || finishedOnStandby.contains(id);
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
        select("id, state, attempts, result_text, error, finished_at, message_id", "", this::row)) {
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
    rows();
    return acksBefore(Instant.MAX);
  }

  /** An ack that came after a look at the ledger says nothing about what that showed. */
  private Map<String, List<Instant>> acksBefore(Instant looked) {
    return group(
        idsByMessage.entrySet().stream()
            .flatMap(
                job ->
                    rig.wire.acksOf(job.getKey()).stream().map(at -> Map.entry(job.getValue(), at)))
            .filter(
                ack ->
                    ack.getValue().isBefore(looked) && isRemembered(ack.getKey(), ack.getValue())));
  }

  void forgetAcks() {
    rig.wire.forgetAcks(idsByMessage.keySet());
  }

  /** Changes if any job, result or {@code onCommit} row does. */
  String digest() {
    return rig.query(
            "SELECT concat_ws(' ', count(*), sum(hashtext(concat(seq, state, result_text, extract(epoch FROM finished_at)))),"
                + " (SELECT count(*) FROM effect WHERE job >= ? AND job < ? || '~')) FROM "
                + JOBS,
            row -> row.getString(1),
            prefix,
            prefix,
            prefix,
            prefix)
        .get(0);
  }

  boolean heardEveryGroupEnd(Load load) {
    return load.tied.groups().stream().noneMatch(group -> log.notices(group.name()).isEmpty());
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
    return log.calls.stream().filter(call -> owns(call.job())).toList();
  }

  List<History> histories(Load load) {
    Collection<Job> jobs = load.accepted();
    Instant looked = Instant.now();
    Map<String, Row> rows = rows();
    Map<String, List<Instant>> acks = acksBefore(looked);
    Map<String, List<Effect>> effects = effects();
    Map<String, List<CountingService.Call>> calls =
        calls().stream().collect(groupingBy(CountingService.Call::job));
    Function<Job, Purchases> purchases = purchases(rows, calls);
    var membership =
        new TiedEvidence(
            log,
            calls,
            call -> isRemembered(call.job(), call.at()),
            rows,
            parkings(),
            load.tied.accepted());
    return jobs.stream()
        .map(
            job ->
                new History(
                    job.id(),
                    job.queue() == Queue.WRITING,
                    job.plannedFailures(),
                    unheardFailures(job, calls),
                    job.trick() == Step.Trick.BE_FLAGGED,
                    rows.get(job.id()),
                    results.getOrDefault(job.id(), Set.of()),
                    effects.getOrDefault(job.id(), List.of()),
                    lastSteps(calls, job).map(call -> Long.toString(call.number())).toList(),
                    purchases.apply(job),
                    acks.getOrDefault(job.id(), List.of()),
                    membership.waitOf(job),
                    membership.turnOf(job)))
        .toList();
  }

  /** At most one for each time that the ledger says a failing attempt was sent back. */
  private int unheardFailures(Job job, Map<String, List<CountingService.Call>> calls) {
    int planned = job.plannedFailures();
    if (job.queue() != Queue.PYTHON || planned == 0) {
      return 0;
    }
    long extra = lastSteps(calls, job).filter(call -> call.attempt() <= planned).count() - planned;
    return extra <= 0
        ? 0
        : rig.query(
                "SELECT FROM waybill.job j JOIN waybill.event e ON e.job = j.seq"
                    + " WHERE j.id = ? AND e.kind = 'postponed' AND e.attempt <= ? LIMIT ?",
                row -> true,
                job.id(),
                planned,
                extra)
            .size();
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
              log.notices(group.name())));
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

  private Function<Job, Purchases> purchases(
      Map<String, Row> rows, Map<String, List<CountingService.Call>> calls) {
    List<CallLog.Sale> sales = log.sales.stream().filter(sale -> owns(sale.job())).toList();
    Map<String, Instant> recorded =
        rig
            .query(
                "SELECT number, min(pg_xact_commit_timestamp(xmin)) FROM recorded WHERE number = ANY (?) GROUP BY number",
                row -> Map.entry(row.getString(1), instant(row, 2)),
                (Object)
                    sales.stream().map(sale -> Long.toString(sale.number())).toArray(String[]::new))
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    Map<String, List<CallLog.Start>> starts =
        log.starts.stream().collect(groupingBy(CallLog.Start::job));
    Map<String, List<Bought>> bought =
        group(sales.stream().map(sale -> Map.entry(sale.job(), bought(sale, recorded))));
    Map<String, List<String>> cutOff =
        group(
            select(
                "id, e.kind",
                "JOIN waybill.event e ON e.job = seq AND e.kind IN ('interrupted', 'released')",
                row -> row.getString(2))
                .stream());
    return job -> {
      Row row = rows.get(job.id());
      return job.kind().needs.isEmpty()
          ? Purchases.NONE
          : new Purchases(
              job.needs(),
              starts.getOrDefault(job.id(), List.of()).stream()
                  .map(start -> attempt(start, lastSteps(calls, job)))
                  .toList(),
              bought.getOrDefault(job.id(), List.of()),
              lastSteps(calls, job)
                  .filter(call -> row != null && Long.toString(call.number()).equals(row.result()))
                  .flatMap(call -> call.replies().stream())
                  .collect(Collectors.toSet()),
              cutOff.getOrDefault(job.id(), List.of()).size() + restores);
    };
  }

  private static Purchases.Attempt attempt(
      CallLog.Start start, Stream<CountingService.Call> lastSteps) {
    return new Purchases.Attempt(
        start.attempt(),
        start.at(),
        lastSteps
            .filter(call -> call.attempt() == start.attempt())
            .map(CountingService.Call::at)
            .filter(start.at()::isBefore)
            .findFirst()
            .orElse(Instant.MAX));
  }

  private static Stream<CountingService.Call> lastSteps(
      Map<String, List<CountingService.Call>> calls, Job job) {
    return calls.getOrDefault(job.id(), List.of()).stream().filter(CountingService.Call::last);
  }

  private static Bought bought(CallLog.Sale sale, Map<String, Instant> recorded) {
    String number = Long.toString(sale.number());
    return new Bought(number, sale.request(), sale.batched(), sale.at(), recorded.get(number));
  }

  private Map<String, List<Effect>> effects() {
    return group(
        rig
            .query(
                "SELECT job, call, pg_xact_commit_timestamp(xmin) FROM effect"
                    + " WHERE job >= ? AND job < ? || '~'",
                row -> Map.entry(row.getString(1), new Effect(row.getString(2), instant(row, 3))),
                prefix,
                prefix)
            .stream());
  }

  private Row row(ResultSet row) throws SQLException {
    idsByMessage.put(row.getString(7), row.getString(1));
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

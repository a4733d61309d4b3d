package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.queues.Schedules;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts jobs, workers and attempts. */
public final class QueueStats {
  private static final Sql COUNT_STATES = Sql.of(QueueStats.class, "count-states");
  private static final Sql COUNT_TENANT = Sql.of(QueueStats.class, "count-tenant");
  private static final Sql BUDGET_WAITS = Sql.of(QueueStats.class, "count-budget-waits");
  private static final Sql AWAITED = Sql.of(QueueStats.class, "awaited");
  private static final Sql QUEUE_STATUS = Sql.of(QueueStats.class, "queue-status");
  private static final Sql LIVE_WORKERS = Sql.of(QueueStats.class, "live-workers");
  private static final Sql DISAGREEMENTS = Sql.of(QueueStats.class, "disagreements");
  private static final Sql PAUSE = Sql.of(QueueStats.class, "queue-pause");
  private static final Sql FOLD = Sql.of(QueueStats.class, "fold-counts");
  private static final Sql TALLY = Sql.of(QueueStats.class, "tally");
  private static final Sql ADD_THROUGHPUT = Sql.of(QueueStats.class, "add-throughput");
  private static final Sql THROUGHPUT = Sql.of(QueueStats.class, "throughput");

  /**
   * One queue at a glance.
   *
   * @param remote whether it belongs to remote functions
   * @param jobs a count for every state
   * @param oldestWaitingSeconds how long a due job has waited to start; null if none waits
   * @param waitingForBudget the pending jobs that wait for a tenant's or a group's budget
   */
  public record QueueStatus(
      String queue,
      boolean remote,
      Map<JobState, Long> jobs,
      long waitingForBudget,
      @Nullable Long oldestWaitingSeconds,
      @Nullable Integer tenantConcurrency,
      boolean ordered,
      @Nullable Instant pausedAt,
      @Nullable String pauseReason,
      Schedules.@Nullable Status schedule,
      @Nullable Disagreement disagreement,
      List<LiveWorker> workers) {}

  /** The options that a queue's live workers give differently, and the worker that it follows. */
  public record Disagreement(List<String> options, @Nullable String follows) {}

  /**
   * A process whose heartbeat names the queue, with why it cannot consume it, and why the broker
   * blocks its publishes.
   */
  public record LiveWorker(
      String name, Instant startedAt, @Nullable String trouble, @Nullable String blocked) {}

  /**
   * Where some jobs stand.
   *
   * @param jobs a count for every state
   * @param notQueued those of the pending jobs that are due and have yet to reach the broker
   */
  public record Tally(Map<JobState, Long> jobs, long notQueued) {
    public long count(JobState state) {
      return jobs.getOrDefault(state, 0L);
    }

    public long unfinished() {
      return total() - count(JobState.DONE) - count(JobState.DEAD) - count(JobState.CANCELLED);
    }

    /** Of the jobs that have finished, rounded down. */
    public int percent() {
      return unfinished() == 0 ? 100 : (int) (100 * (total() - unfinished()) / total());
    }

    /** If so many jobs have {@code finished} in that time and the pace holds; null if none has. */
    public @Nullable Long secondsLeft(long finished, Duration in) {
      if (unfinished() == 0) {
        return 0L;
      }
      return finished <= 0
          ? null
          : (long) Math.ceil(in.toMillis() / 1000.0 * unfinished() / finished);
    }

    public long total() {
      return jobs.values().stream().mapToLong(count -> count).sum();
    }
  }

  /** A queue's pause. */
  public record QueuePause(Instant since, String reason) {}

  /** The attempts that ended in the minute from {@code at}. */
  public record Minute(Instant at, long done, long failed) {}

  private final Ledger ledger;

  public QueueStats(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<QueueStatus> queues() {
    Map<String, List<Row>> counts = byQueue(COUNT_STATES);
    Map<String, List<Row>> workers = byQueue(LIVE_WORKERS);
    Map<String, Disagreement> disagreements = new HashMap<>();
    for (Row row : ledger.query(DISAGREEMENTS, new Parameters())) {
      disagreements.put(
          row.text("queue"),
          new Disagreement(List.of(row.text("options").split(" ")), row.textOrNull("follows")));
    }
    Map<String, Schedules.Status> schedules = new HashMap<>();
    new Schedules(ledger)
        .of(any -> true)
        .forEach(each -> schedules.put(each.queue(), each.status()));
    Map<String, Long> budgetWaits = budgetWaits("");
    List<QueueStatus> queues = new ArrayList<>();
    for (Row row : ledger.run(QUEUE_STATUS, new Parameters())) {
      String name = row.text("name");
      Instant since = row.timeOrNull("waiting_since");
      queues.add(
          new QueueStatus(
              name,
              row.flag("remote"),
              byState(counts.getOrDefault(name, List.of())),
              budgetWaits.getOrDefault(name, 0L),
              since == null ? null : Duration.between(since, row.time("now")).toSeconds(),
              row.has("tenant_cap") ? row.integer("tenant_cap") : null,
              row.flag("ordered"),
              row.timeOrNull("paused_at"),
              row.textOrNull("pause_reason"),
              schedules.get(name),
              disagreements.get(name),
              Row.allAs(LiveWorker.class, workers.getOrDefault(name, List.of()))));
    }
    return queues;
  }

  /** The queues with only one tenant's jobs, and with nothing that could tell of another's. */
  public List<QueueStatus> ofTenant(String tenant, List<QueueStatus> queues) {
    Map<String, List<Row>> counts =
        ledger.query(COUNT_TENANT, new Parameters().with("tenant", tenant)).stream()
            .collect(Collectors.groupingBy(row -> row.text("queue")));
    Map<String, Long> budgetWaits = budgetWaits(tenant);
    return queues.stream()
        .map(
            each ->
                new QueueStatus(
                    each.queue(),
                    each.remote(),
                    byState(counts.getOrDefault(each.queue(), List.of())),
                    budgetWaits.getOrDefault(each.queue(), 0L),
                    null,
                    each.tenantConcurrency(),
                    each.ordered(),
                    each.pausedAt(),
                    null,
                    null,
                    null,
                    List.of()))
        .toList();
  }

  /** What the last of the jobs waits for, if it does. */
  public Optional<JobWait> latestWait(JobSet jobs) {
    return ledger.run(AWAITED, JobSet.ranges(List.of(jobs))).stream().findFirst().map(JobWait::of);
  }

  public Optional<QueuePause> pause(String queue) {
    return Row.allAs(QueuePause.class, ledger.query(PAUSE, new Parameters().with("queue", queue)))
        .stream()
        .findFirst();
  }

  public List<LiveWorker> workers(String queue) {
    return Row.allAs(LiveWorker.class, byQueue(LIVE_WORKERS).getOrDefault(queue, List.of()));
  }

  /** Keeps the count of finished jobs quick to read. */
  public void foldCounts() {
    ledger.query(FOLD, new Parameters());
  }

  /** A worker that is killed loses its last seconds of these. */
  public void addThroughput(String queue, long done, long failed) {
    ledger.query(
        ADD_THROUGHPUT,
        new Parameters().with("queue", queue).with("done", done).with("failed", failed));
  }

  /** Sixty minutes for each queue, oldest first. */
  public Map<String, List<Minute>> lastHour() {
    Map<String, List<Minute>> minutes = new HashMap<>();
    byQueue(THROUGHPUT).forEach((queue, rows) -> minutes.put(queue, Row.allAs(Minute.class, rows)));
    return minutes;
  }

  /** Where each of the sets stands, from one statement. */
  public List<Tally> tally(List<JobSet> sets) {
    Map<Integer, List<Row>> bySet =
        ledger.run(TALLY, JobSet.ranges(sets)).stream()
            .collect(Collectors.groupingBy(row -> row.integer("n")));
    return IntStream.range(0, sets.size())
        .mapToObj(n -> bySet.getOrDefault(n, List.of()))
        .map(
            rows ->
                new Tally(
                    byState(rows), rows.stream().mapToLong(row -> row.number("not_queued")).sum()))
        .toList();
  }

  private Map<String, Long> budgetWaits(String tenant) {
    return ledger.run(BUDGET_WAITS, new Parameters().with("tenant", tenant)).stream()
        .collect(Collectors.toMap(row -> row.text("queue"), row -> row.number("jobs")));
  }

  private Map<String, List<Row>> byQueue(Sql sql) {
    return ledger.query(sql, new Parameters()).stream()
        .collect(Collectors.groupingBy(row -> row.text("queue")));
  }

  static Map<JobState, Long> byState(List<Row> rows) {
    Map<JobState, Long> counts = new EnumMap<>(JobState.class);
    for (JobState state : JobState.values()) {
      counts.put(state, 0L);
    }
    rows.forEach(row -> counts.put(JobState.of(row.text("state")), row.number("jobs")));
    return counts;
  }
}

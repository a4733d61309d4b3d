package io.waybill.ledger.reports;

import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts jobs and workers. */
public final class QueueStats {
  private static final Sql COUNT_STATES = Sql.of(QueueStats.class, "count-states");
  private static final Sql QUEUE_STATUS = Sql.of(QueueStats.class, "queue-status");
  private static final Sql LIVE_WORKERS = Sql.of(QueueStats.class, "live-workers");
  private static final Sql FOLD = Sql.of(QueueStats.class, "fold-counts");
  private static final Sql TALLY = Sql.of(QueueStats.class, "tally");

  /**
   * One queue at a glance.
   *
   * @param jobs a count for every state
   * @param oldestWaitingSeconds how long a due job has waited to start; null if none waits
   */
  public record QueueStatus(
      String queue,
      Map<JobState, Long> jobs,
      @Nullable Long oldestWaitingSeconds,
      @Nullable Instant pausedAt,
      @Nullable String pauseReason,
      List<LiveWorker> workers) {}

  /** A process whose heartbeat names the queue, and why it cannot consume it, if it cannot. */
  public record LiveWorker(String name, Instant startedAt, @Nullable String trouble) {}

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
      return count(JobState.PENDING) + count(JobState.QUEUED) + count(JobState.RUNNING);
    }

    public long total() {
      return jobs.values().stream().mapToLong(count -> count).sum();
    }
  }

  private final Ledger ledger;

  public QueueStats(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<QueueStatus> queues() {
    Map<String, List<Row>> counts = byQueue(COUNT_STATES);
    Map<String, List<Row>> workers = byQueue(LIVE_WORKERS);
    List<QueueStatus> queues = new ArrayList<>();
    for (Row row : ledger.run(QUEUE_STATUS, new Parameters())) {
      String name = row.text("name");
      Instant since = row.timeOrNull("waiting_since");
      queues.add(
          new QueueStatus(
              name,
              byState(counts.getOrDefault(name, List.of())),
              since == null ? null : Duration.between(since, row.time("now")).toSeconds(),
              row.timeOrNull("paused_at"),
              row.textOrNull("pause_reason"),
              workers(workers.getOrDefault(name, List.of()))));
    }
    return queues;
  }

  public List<LiveWorker> workers(String queue) {
    return workers(byQueue(LIVE_WORKERS).getOrDefault(queue, List.of()));
  }

  /** Keeps the count of finished jobs quick to read. */
  public void foldCounts() {
    ledger.query(FOLD, new Parameters());
  }

  public Tally tally(JobSet jobs) {
    List<Row> rows = ledger.run(TALLY, jobs.parameters());
    return new Tally(byState(rows), rows.stream().mapToLong(row -> row.number("not_queued")).sum());
  }

  private Map<String, List<Row>> byQueue(Sql sql) {
    return ledger.query(sql, new Parameters()).stream()
        .collect(Collectors.groupingBy(row -> row.text("queue")));
  }

  private static List<LiveWorker> workers(List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                new LiveWorker(row.text("name"), row.time("started_at"), row.textOrNull("trouble")))
        .toList();
  }

  private static Map<JobState, Long> byState(List<Row> rows) {
    Map<JobState, Long> counts = new EnumMap<>(JobState.class);
    for (JobState state : JobState.values()) {
      counts.put(state, 0L);
    }
    rows.forEach(row -> counts.put(JobState.of(row.text("state")), row.number("jobs")));
    return counts;
  }
}

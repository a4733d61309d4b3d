package io.waybill.ledger.queues;

import io.waybill.job.JobState;
import io.waybill.job.worker.Schedule;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The queues' schedules, and their ticks. */
public final class Schedules {
  private static final Sql SET = Sql.of(Schedules.class, "set-schedule");
  private static final Sql ALL = Sql.of(Schedules.class, "schedules");
  private static final Sql TICK = Sql.of(Schedules.class, "tick");

  /**
   * How a schedule stands.
   *
   * @param nextTick in the past while a missed tick waits for a worker
   * @param skipped how many ticks have come while the last one's job was unfinished
   */
  public record Status(
      String cron,
      String zone,
      Instant nextTick,
      long skipped,
      @Nullable Instant lastSkipped,
      @Nullable Run lastRun) {}

  /** The job of a tick. */
  public record Run(String id, JobState state, Instant createdAt, @Nullable Instant finishedAt) {}

  /** A queue's schedule at {@code now}, by the database's clock. */
  public record Reading(String queue, Status status, Instant now) {}

  /** What came of a tick. */
  public enum Outcome {
    STORED,
    SKIPPED,
    /** Another worker had it, or has changed the schedule. */
    NONE
  }

  private final Ledger ledger;

  public Schedules(Ledger ledger) {
    this.ledger = ledger;
  }

  void set(String queue, @Nullable Schedule schedule, boolean restoring) {
    ledger.query(
        SET,
        new Parameters()
            .with("queue", queue)
            .with("restoring", restoring)
            .with("cron", schedule == null ? "" : schedule.cron())
            .with("zone", schedule == null ? "" : schedule.zone()));
  }

  public List<Reading> of(Predicate<String> chosenQueues) {
    return ledger.query(ALL, new Parameters()).stream()
        .filter(row -> chosenQueues.test(row.text("queue")))
        .map(Schedules::reading)
        .toList();
  }

  /** Runs or skips the next tick, once however many workers try. */
  public Outcome tick(Reading due) {
    Parameters tick =
        new Parameters()
            .with("queue", due.queue())
            .with("cron", due.status().cron())
            .with("zone", due.status().zone())
            .with("tick", due.status().nextTick().getEpochSecond());
    String outcome = ledger.run(TICK, tick).get(0).textOrNull("outcome");
    return outcome == null ? Outcome.NONE : Outcome.valueOf(outcome.toUpperCase(Locale.ROOT));
  }

  private static Reading reading(Row row) {
    String queue = row.text("queue");
    Schedule schedule = Schedule.of("waybill:" + queue, row.text("cron"), row.text("zone"));
    return new Reading(
        queue,
        new Status(
            schedule.cron(),
            schedule.zone(),
            schedule.pending(row.time("ticked_at"), row.time("now")),
            row.number("skips"),
            row.timeOrNull("last_skip"),
            row.has("id") ? row.as(Run.class) : null),
        row.time("now"));
  }
}

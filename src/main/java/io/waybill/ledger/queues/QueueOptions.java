package io.waybill.ledger.queues;

import io.waybill.job.worker.Rate;
import io.waybill.job.worker.Schedule;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import java.util.Objects;

/**
 * Gives a known queue one worker's options. A queue follows the live worker whose route started
 * last, and a heartbeat tells a worker when that has become itself again.
 */
public final class QueueOptions {
  private static final Sql LOCK = Sql.of(QueueOptions.class, "lock-options");
  private static final Sql SHARE = Sql.of(QueueOptions.class, "share-queue");
  private static final Sql FOLLOW = Sql.of(QueueOptions.class, "follow-worker");

  private final Ledger ledger;
  private final long worker;

  public QueueOptions(Ledger ledger, long worker) {
    this.ledger = ledger;
    this.worker = worker;
  }

  /** For a route that has just started. */
  public void set(WorkerOptions options) {
    write(options, /* restoring= */ false);
  }

  /** For a route that has outlasted those that started after it. */
  public void restore(WorkerOptions options) {
    write(options, /* restoring= */ true);
  }

  private void write(WorkerOptions options, boolean restoring) {
    Parameters all =
        Queues.columns(options.queue(), options.format(), options.declare(), options.ttl())
            .with("worker", worker)
            .with("cap", options.sharing().cap())
            .with("ordered", options.sharing().ordered())
            .with("keepSteps", options.keepSteps())
            .with("onDead", Objects.toString(options.onDead(), ""))
            .with("options", compared(options))
            .with("restoring", restoring);
    try (Transaction transaction = ledger.beginOwn()) {
      ledger.run(LOCK, all);
      Row page = ledger.run(SHARE, all.with("after", 0L)).get(0);
      while (page.has("next")) {
        page = ledger.run(SHARE, all.with("after", page.number("next"))).get(0);
      }
      new Schedules(ledger).set(options.queue(), options.schedule(), restoring);
      ledger.run(FOLLOW, all);
      transaction.commit();
    }
  }

  /** The options that are meant for the whole queue, by the names that a route gives them. */
  private static String[] compared(WorkerOptions options) {
    Schedule schedule = options.schedule();
    Rate rate = options.rate();
    return new String[] {
      "cron=" + (schedule == null ? "" : schedule.cron()),
      "declare=" + options.declare(),
      "format=" + options.format(),
      "keepSteps=" + options.keepSteps(),
      "onDead=" + Objects.toString(options.onDead(), ""),
      "ordered=" + options.sharing().ordered(),
      "rate=" + (rate == null ? "" : rate.count() + "/" + rate.period()),
      "tenantConcurrency=" + options.sharing().cap(),
      "ttl=" + options.ttl(),
      "zone=" + (schedule == null ? "UTC" : schedule.zone())
    };
  }
}

package io.waybill.ops.inspect;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.models.CallReports;
import io.waybill.ledger.models.CallReports.PausedModel;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds out why jobs are not running. */
public final class Obstacles {
  private static final Duration LONG_RATE_LIMIT = Duration.ofMinutes(2);

  private final Queues queues;
  private final QueueStats stats;
  private final CallReports calls;

  public Obstacles(Ledger ledger) {
    queues = new Queues(ledger);
    stats = new QueueStats(ledger);
    calls = new CallReports(ledger);
  }

  /** Why the jobs will not start for now; null if workers are at it. */
  public @Nullable String of(JobSet jobs) {
    String queue = jobs.queue();
    if (queues.named(queue).paused()) {
      return "queue " + queue + " is paused; `waybill resume " + queue + "` lets it go on";
    } else if (stats.workers(queue).isEmpty()) {
      return "no worker is alive for queue " + queue + "; start one with `waybill run`";
    }
    return calls.paused().stream()
        .filter(model -> model.queues().contains(queue) && !isShortRateLimit(model))
        .findFirst()
        .map(model -> model.label() + " is paused: " + model.reason())
        .or(
            () ->
                stats.awaitedBudget(jobs).map(budget -> budget.reason() + "; see `waybill budget`"))
        .orElse(null);
  }

  /** It comes and goes too often to be worth telling. */
  private static boolean isShortRateLimit(PausedModel model) {
    return model.hold().equals("rate limit")
        && model.since().plus(LONG_RATE_LIMIT).isAfter(Objects.requireNonNull(model.until()));
  }
}

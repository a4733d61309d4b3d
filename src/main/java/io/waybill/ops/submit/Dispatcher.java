package io.waybill.ops.submit;

import io.waybill.dispatch.Sent;
import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Interventions;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.runtime.Blocking;
import java.time.Duration;
import java.util.Objects;

/** Sees how far jobs that were just stored or replayed have got towards their queue. */
public final class Dispatcher {

  private static final Duration POLL = Duration.ofMillis(50);

  /** How long a worker's relay may go without progress on jobs that it took first. */
  private static final Duration FOR_OTHERS = Duration.ofSeconds(5);

  private static final Duration FOR_OTHERS_AFTER_TROUBLE = Duration.ofMillis(500);

  private final QueueStats census;
  private final Interventions interventions;

  public Dispatcher(Ledger ledger) {
    this.census = new QueueStats(ledger);
    this.interventions = new Interventions(ledger);
  }

  public Dispatched report(JobSet all, Sent sent) {
    String trouble = sent.trouble();
    QueueStats.Tally tally = settle(all, trouble == null ? FOR_OTHERS : FOR_OTHERS_AFTER_TROUBLE);
    return new Dispatched(
        sent.outcomes(),
        tally,
        tally.notQueued() == 0
            ? null
            : Objects.requireNonNullElse(
                trouble, "another relay holds them, and has no confirm yet"));
  }

  private QueueStats.Tally settle(JobSet jobs, Duration patience) {
    QueueStats.Tally tally = census.tally(jobs);
    if (tally.count(JobState.PENDING) > 0) {
      interventions.wakeRelays();
    }
    long lastProgress = System.nanoTime();
    while (tally.notQueued() > 0 && System.nanoTime() - lastProgress < patience.toNanos()) {
      Blocking.sleep(POLL);
      long before = tally.notQueued();
      tally = census.tally(jobs);
      if (tally.notQueued() < before) {
        lastProgress = System.nanoTime();
      }
    }
    return tally;
  }
}

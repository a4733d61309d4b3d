package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Schedules;
import java.time.Duration;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Submits the jobs of the ticks that are due. */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);

  /** Another worker may set a schedule whose tick comes sooner. */
  private static final Duration LONGEST_REST = Duration.ofSeconds(1);

  private final Schedules schedules;
  private final Relay relay;
  private final Predicate<String> ownQueues;

  public Scheduler(Ledger ledger, Relay relay, Predicate<String> ownQueues) {
    this.schedules = new Schedules(ledger);
    this.relay = relay;
    this.ownQueues = ownQueues;
  }

  /** One look at each schedule; answers how long to rest. */
  public Duration runOnce() {
    Duration rest = LONGEST_REST;
    for (Schedules.Reading each : schedules.of(ownQueues)) {
      Duration left = Duration.between(each.now(), each.status().nextTick());
      if (left.compareTo(Duration.ZERO) <= 0) {
        tick(each);
        rest = Duration.ZERO;
      } else if (left.compareTo(rest) < 0) {
        rest = left;
      }
    }
    return rest;
  }

  private void tick(Schedules.Reading due) {
    Schedules.Outcome outcome = schedules.tick(due);
    if (outcome == Schedules.Outcome.STORED) {
      relay.wake();
    } else if (outcome == Schedules.Outcome.SKIPPED) {
      LOG.info(
          "queue={} skipped the tick {}, since the last one's job is unfinished",
          due.queue(),
          due.status().nextTick());
    }
  }
}

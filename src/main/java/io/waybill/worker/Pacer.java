package io.waybill.worker;

import io.waybill.job.Rate;
import io.waybill.ledger.Ledger;
import io.waybill.ledger.QueueStarts;
import io.waybill.runtime.Loop;
import java.time.Duration;

/** Gives out a queue's slots at its {@code rate}, so that a job waits before it is claimed. */
final class Pacer {
  private static final Duration IDLE = Duration.ofSeconds(1);

  /** At a high rate, one statement takes several turns. */
  private static final long SHORTEST_REST_MILLIS = 5;

  private final Slots slots;
  private final QueueStarts starts;
  private long nextTurnNanos = System.nanoTime();

  private Pacer(Slots slots, QueueStarts starts) {
    this.slots = slots;
    this.starts = starts;
  }

  /** From now on {@code slots} gives out only what the returned loop allows. */
  static Loop of(Ledger ledger, String queue, Rate rate, Slots slots) {
    Pacer pacer = new Pacer(slots, new QueueStarts(ledger, queue, rate));
    Loop loop = new Loop("rate-" + queue, ledger.outage(), pacer::runOnce);
    slots.pace(loop::wake);
    return loop;
  }

  Duration runOnce() {
    int wanted = slots.startable();
    if (wanted == 0) {
      return IDLE;
    }
    if (System.nanoTime() - nextTurnNanos >= 0) {
      QueueStarts.Share share = starts.take(wanted);
      long rest = Math.max(share.untilNext().toMillis(), SHORTEST_REST_MILLIS);
      nextTurnNanos = System.nanoTime() + Duration.ofMillis(rest).toNanos();
      slots.allow(share.starts());
    }
    return Duration.ofNanos(nextTurnNanos - System.nanoTime());
  }
}

package io.waybill.consume;

import io.waybill.job.Rate;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.QueueStarts;
import io.waybill.runtime.Loop;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Gives out a queue's slots at its {@code rate}, so that a job waits before it is claimed. */
final class Pacer implements Slots.Pace {
  private static final Duration IDLE = Duration.ofSeconds(1);

  /** At a high rate, one statement takes several turns. */
  private static final long SHORTEST_REST_MILLIS = 5;

  private final Slots slots;
  private final QueueStarts starts;
  private final Loop loop;
  private final AtomicInteger unused = new AtomicInteger();
  private long nextTurnNanos = System.nanoTime();

  private Pacer(Ledger ledger, String queue, Rate rate, Slots slots) {
    this.slots = slots;
    this.starts = new QueueStarts(ledger, queue, rate);
    this.loop = new Loop("rate-" + queue, ledger.outage(), this::runOnce);
  }

  /** From now on {@code slots} gives out only what the returned loop allows. */
  static Loop of(Ledger ledger, String queue, Rate rate, Slots slots) {
    Pacer pacer = new Pacer(ledger, queue, rate, slots);
    slots.pace(pacer);
    return pacer.loop;
  }

  @Override
  public void turnWanted() {
    loop.wake();
  }

  @Override
  public void turnUnused() {
    unused.incrementAndGet();
    loop.wake();
  }

  Duration runOnce() {
    int turns = unused.getAndSet(0);
    if (turns > 0) {
      starts.giveBack(turns);
      nextTurnNanos = System.nanoTime();
    }
    int wanted = slots.startable();
    if (wanted == 0) {
      return IDLE;
    }
    if (System.nanoTime() - nextTurnNanos >= 0) {
      QueueStarts.Share share = starts.take(wanted);
      long rest = Math.max(share.untilNext().toMillis(), SHORTEST_REST_MILLIS);
      nextTurnNanos = System.nanoTime() + Duration.ofMillis(rest).toNanos();
      int left = slots.allow(share.starts());
      if (left > 0) {
        starts.giveBack(left);
      }
    }
    return Duration.ofNanos(nextTurnNanos - System.nanoTime());
  }
}

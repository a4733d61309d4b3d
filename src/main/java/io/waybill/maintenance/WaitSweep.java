package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.waits.Waits;
import java.time.Duration;

/** Wakes the parked jobs and ends the groups whose waits are over. */
public final class WaitSweep {
  /** Each end of a child or of a group's member asks for a look, and one look serves them all. */
  private static final Duration SPACING = Duration.ofMillis(10);

  private final Waits waits;
  private final Relay relay;
  private long nextNanos = System.nanoTime();

  public WaitSweep(Ledger ledger, Relay relay) {
    this.waits = new Waits(ledger);
    this.relay = relay;
  }

  /** A worker calls it at once after its own commits, so the rest matters only for others'. */
  public Duration runOnce() {
    long early = nextNanos - System.nanoTime();
    if (early > 0) {
      return Duration.ofNanos(early);
    }
    Waits.Settled settled = waits.settle();
    if (settled.due() > 0) {
      relay.wake();
      return Duration.ZERO;
    } else if (settled.taken() > 0) {
      nextNanos = System.nanoTime() + SPACING.toNanos();
    }
    return settled.taken() >= 1000 ? SPACING : Duration.ofSeconds(1);
  }
}

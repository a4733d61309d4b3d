package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Waits;
import java.time.Duration;

/** Wakes the parked jobs and ends the groups whose waits are over. */
public final class WaitSweep {
  private final Waits waits;
  private final Relay relay;

  public WaitSweep(Ledger ledger, Relay relay) {
    this.waits = new Waits(ledger);
    this.relay = relay;
  }

  /** A worker calls it at once after its own commits, so the rest matters only for others'. */
  public Duration runOnce() {
    Waits.Settled settled = waits.settle();
    if (settled.due() > 0) {
      relay.wake();
    }
    if (settled.taken() >= 1000 && settled.due() == 0) {
      return Duration.ofMillis(10);
    }
    return settled.due() > 0 ? Duration.ZERO : Duration.ofSeconds(1);
  }
}

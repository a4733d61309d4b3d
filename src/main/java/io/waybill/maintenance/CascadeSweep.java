package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.control.Cascades;
import io.waybill.ledger.db.Ledger;
import java.time.Duration;

/**
 * Completes the cancels, replays and erasures whose commands died. It is apart from {@link
 * WaitSweep} because a step may wait for a job's lock, which the end of a wait must never do.
 */
public final class CascadeSweep {
  private final Cascades cascades;
  private final Relay relay;

  public CascadeSweep(Ledger ledger, Relay relay) {
    this.cascades = new Cascades(ledger);
    this.relay = relay;
  }

  public Duration runOnce() {
    if (cascades.stepAbandoned()) {
      relay.wake();
      return Duration.ZERO;
    }
    return Duration.ofSeconds(2);
  }
}

package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.dispatch.Dispatches;
import java.time.Duration;

/** Takes back the jobs of relays and submits that died before they recorded an outcome. */
public final class LeaseSweep {
  private final Dispatches dispatches;
  private final Relay relay;

  public LeaseSweep(Ledger ledger, Relay relay) {
    this.dispatches = new Dispatches(ledger);
    this.relay = relay;
  }

  public Duration runOnce() {
    if (dispatches.endLeases() > 0) {
      relay.wake();
    }
    return Duration.ofSeconds(2);
  }
}

package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.models.Pauses;
import java.time.Duration;

/** Makes jobs due once the model or service that they wait for is resumed. */
public final class PauseSweep {
  private final Pauses pauses;
  private final Relay relay;

  public PauseSweep(Ledger ledger, Relay relay) {
    this.pauses = new Pauses(ledger);
    this.relay = relay;
  }

  public Duration runOnce() {
    long woken = pauses.wakeWaiting();
    if (woken > 0) {
      relay.wake();
    }
    return woken >= 1000 ? Duration.ZERO : Duration.ofSeconds(2);
  }
}

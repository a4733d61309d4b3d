package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.db.Ledger;
import java.time.Duration;

/**
 * Makes jobs due once the model or service that they wait for is resumed, or their budget has room.
 */
public final class PauseSweep {
  private final Pauses pauses;
  private final Relay relay;

  public PauseSweep(Ledger ledger, Relay relay) {
    this.pauses = new Pauses(ledger);
    this.relay = relay;
  }

  public Duration runOnce() {
    long start = System.nanoTime();
    long woken = pauses.wakeWaiting();
    if (woken > 0) {
      relay.wake();
    }
    // It looks at every budget that jobs wait for, and there may be very many.
    return woken >= 1000
        ? Duration.ZERO
        : Duration.ofSeconds(2).plusNanos(5 * (System.nanoTime() - start));
  }
}

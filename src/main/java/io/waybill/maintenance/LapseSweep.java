package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.workers.Lapses;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes back the jobs of workers that died or froze. */
public final class LapseSweep {
  private static final Logger LOG = LoggerFactory.getLogger(LapseSweep.class);

  private final Lapses lapses;
  private final Relay relay;
  private final Duration rest;
  private final LookSpacing spacing = new LookSpacing();
  private boolean foundAny;

  public LapseSweep(Ledger ledger, Relay relay, long worker, Duration lapse) {
    this.lapses = new Lapses(ledger, worker, lapse);
    this.relay = relay;
    this.rest = lapse.dividedBy(15);
  }

  /** A live worker can drop a claim too, so the claims are also looked at when nobody has died. */
  public Duration runOnce() {
    Lapses.Signs signs = lapses.signs();
    Map<String, Long> ended =
        signs.latelyDead() || foundAny || spacing.isDue()
            ? spacing.look(lapses::endClaims)
            : Map.of();
    ended.forEach(
        (queue, jobs) -> LOG.warn("queue={} running jobs lost their worker: {}", queue, jobs));
    foundAny = !ended.isEmpty();
    if ((signs.suspects() && lapses.letOutSuspect()) || foundAny) {
      relay.wake();
    }
    return foundAny ? Duration.ZERO : rest;
  }
}

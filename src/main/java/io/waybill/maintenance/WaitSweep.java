package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.waits.Waits;
import java.time.Duration;
import java.util.Objects;

/** Wakes the jobs and ends the groups whose waits are over. */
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
    long start = System.nanoTime();
    Waits.Look look = waits.end();
    if (look.due() > 0) {
      relay.wake();
      return Duration.ZERO;
    } else if (look.taken() > 0) {
      nextNanos = System.nanoTime() + SPACING.toNanos();
    }
    if (look.taken() >= 1000) {
      return SPACING;
    }
    // Jobs may wait for very many budgets, whose looks must take only a share of the time.
    long least = Math.max(SPACING.toMillis(), 5 * (System.nanoTime() - start) / 1_000_000);
    long next = Objects.requireNonNullElse(look.nextMillis(), Long.MAX_VALUE);
    return Duration.ofMillis(Math.min(Math.max(next, least), 1000));
  }
}

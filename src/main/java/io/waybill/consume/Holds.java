package io.waybill.consume;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.Attempt.Gate;
import io.waybill.attempt.Attempt.Passage;
import io.waybill.attempt.AttemptClock;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Claim;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The shut gates that a queue's jobs have met, and each job's {@link Attempt} to report them by.
 */
final class Holds {
  private final Ledger ledger;
  private final long worker;
  private final Duration patience;
  private final Slots slots;
  private final Set<Gate> gates = ConcurrentHashMap.newKeySet();
  private volatile boolean paused;

  Holds(Ledger ledger, long worker, Duration maxWait, Slots slots) {
    this.ledger = ledger;
    this.worker = worker;
    // The delivery may have waited for a slot already, and the attempt is still to come.
    this.patience = maxWait.dividedBy(2);
    this.slots = slots;
  }

  void setPaused(boolean paused) {
    this.paused = paused;
  }

  /** How many deliveries are of use: {@code usual}, one for a probe, or none. */
  int prefetch(int usual) {
    gates.removeIf(gate -> gate.passage() == Passage.OPEN);
    if (gates.isEmpty()) {
      return usual;
    }
    return gates.stream().anyMatch(gate -> gate.passage() == Passage.SHUT) ? 0 : 1;
  }

  boolean isHeld() {
    return !gates.isEmpty();
  }

  Optional<String> trouble() {
    return gates.stream().map(Gate::trouble).flatMap(Optional::stream).sorted().findFirst();
  }

  Attempt attempt(Arrival arrival) {
    return new Running(arrival.claim(), arrival.clock, arrival.ended);
  }

  private final class Running implements Attempt {
    private final Claim claim;
    private final AttemptClock clock;
    private final CompletableFuture<?> ended;
    private volatile boolean paid;

    Running(Claim claim, AttemptClock clock, CompletableFuture<?> ended) {
      this.ended = ended;
      this.claim = claim;
      this.clock = clock;
    }

    @Override
    public Ledger ledger() {
      return ledger;
    }

    @Override
    public long worker() {
      return worker;
    }

    @Override
    public Claim claim() {
      return claim;
    }

    @Override
    public void stopClock() {
      clock.stop();
    }

    @Override
    public void startClock() {
      clock.start();
    }

    @Override
    public boolean isLeaving() {
      return paused || slots.isClosed();
    }

    @Override
    public Duration patience() {
      return patience;
    }

    @Override
    public void holdQueue(Gate gate) {
      gates.add(gate);
      // The supervisor's next look is too late: each job that ends would let another in.
      slots.hold(true);
    }

    @Override
    public void onEnd(Runnable action) {
      var unused = ended.thenRun(action);
    }

    @Override
    public void markPaid() {
      paid = true;
    }

    @Override
    public boolean isPaid() {
      return paid;
    }
  }
}

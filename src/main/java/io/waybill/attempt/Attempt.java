package io.waybill.attempt;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Claim;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One run of the user's route under a claim, as the steps of that route see it. */
public final class Attempt {
  /** The exchange property that holds it. */
  public static final String PROPERTY = "CamelWaybillRunningAttempt";

  /** How many jobs can get past a limit, from the most to the fewest. */
  public enum Passage {
    OPEN,
    /** One job may try whether it is open again. */
    PROBE,
    SHUT
  }

  /** A limit that a queue's jobs have to pass. It is asked often, and must not block. */
  public interface Gate {
    Passage passage();

    /** Why it is shut, if that is a fault of this worker and no pause that all of them share. */
    default Optional<String> trouble() {
      return Optional.empty();
    }
  }

  /** Whatever lets the jobs of the attempt's queue start. */
  public interface Starts {
    /** Whether the queue is being paused or stopped, and is waiting for its jobs to end. */
    boolean isLeaving();

    /** How long a step can wait without putting the delivery at risk. */
    Duration patience();

    /** From now until the gate is open, this worker takes only the jobs that can get past it. */
    void limitBy(Gate gate);
  }

  private final Ledger ledger;
  private final long worker;
  private final Claim claim;
  private final Starts starts;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile boolean paid;
  private int waiting;
  private long stoppedAtNanos;
  private long skippedNanos;

  public Attempt(Ledger ledger, long worker, Claim claim, Starts starts) {
    this.ledger = ledger;
    this.worker = worker;
    this.claim = claim;
    this.starts = starts;
  }

  public Ledger ledger() {
    return ledger;
  }

  public long worker() {
    return worker;
  }

  public Claim claim() {
    return claim;
  }

  public Starts starts() {
    return starts;
  }

  /** The attempt's {@code timeout} stands still until a matching {@link #startClock()}. */
  public synchronized void stopClock() {
    if (waiting++ == 0) {
      stoppedAtNanos = System.nanoTime();
    }
  }

  public synchronized void startClock() {
    if (--waiting == 0) {
      skippedNanos += System.nanoTime() - stoppedAtNanos;
    }
  }

  /** The time that counts against a {@code timeout}. */
  synchronized long nanoTime() {
    return (waiting > 0 ? stoppedAtNanos : System.nanoTime()) - skippedNanos;
  }

  /**
   * Runs {@code action} once the attempt's outcome is committed or given up; now, if it has been.
   */
  public void onEnd(Runnable action) {
    var unused = ended.thenRun(action);
  }

  public void end() {
    ended.complete(true);
  }

  /** Notes that running the job again would pay for something twice. */
  public void markPaid() {
    paid = true;
  }

  public boolean isPaid() {
    return paid;
  }

  /** The start of a log line. */
  @Override
  public String toString() {
    return "queue="
        + claim.queue()
        + " job="
        + Texts.oneLine(claim.id())
        + " attempt="
        + claim.attempt();
  }
}

package io.waybill.attempt;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Claim;
import java.time.Duration;
import java.util.Optional;

/** What a worker lends to a step of the running job that has to wait for a shared limit. */
public interface Attempt {
  /** The exchange property that holds it. */
  String PROPERTY = "CamelWaybillRunningAttempt";

  /** How many jobs can get past a limit, from the most to the fewest. */
  enum Passage {
    OPEN,
    /** One job may try whether it is open again. */
    PROBE,
    SHUT
  }

  /** A limit that a queue's jobs have to pass. It is asked often, and must not block. */
  interface Gate {
    Passage passage();

    /** Why it is shut, if that is a fault of this worker and no pause that all of them share. */
    default Optional<String> trouble() {
      return Optional.empty();
    }
  }

  Ledger ledger();

  long worker();

  Claim claim();

  /** The attempt's {@code timeout} stands still until a matching {@link #startClock()}. */
  void stopClock();

  void startClock();

  /** Whether the queue is being paused or stopped, and is waiting for its jobs to end. */
  boolean isLeaving();

  /** How long a step can wait without putting the delivery at risk. */
  Duration patience();

  /** From now until the gate is open, this worker takes only the jobs that can get past it. */
  void holdQueue(Gate gate);

  /**
   * Runs {@code action} once the attempt's outcome is committed or given up; now, if it has been.
   */
  void onEnd(Runnable action);

  /** Notes that running the job again would pay for something twice. */
  void markPaid();

  boolean isPaid();
}

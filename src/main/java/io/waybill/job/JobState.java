package io.waybill.job;

import java.util.Locale;

/** Where a job stands. {@link #toString()} is the word used in the ledger and in all output. */
public enum JobState {
  /** In the ledger, waiting for its time or for a dispatch. */
  PENDING,
  /** The broker confirmed it and did not return it. */
  QUEUED,
  RUNNING,
  /** It waits for a signal, a time or its children, and holds no thread, claim or message. */
  PARKED,
  DONE,
  DEAD,
  CANCELLED;

  /** The state that the ledger calls {@code word}. */
  public static JobState of(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  public boolean isFinished() {
    return this == DONE || this == DEAD || this == CANCELLED;
  }

  public boolean isWaiting() {
    return this == PENDING || this == QUEUED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

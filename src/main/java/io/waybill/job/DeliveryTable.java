package io.waybill.job;

import org.jspecify.annotations.Nullable;

/** A delivery meets the ledger. The first row that fits decides. */
public final class DeliveryTable {
  /** What the ledger says of the job that a delivery names. */
  public record Known(JobState state, boolean sameContent, boolean due, boolean expired) {}

  /** What to do with a delivery. */
  public enum Verdict {
    /** Keep the bytes as a dead job with a fresh id, and nack. */
    SET_ASIDE,
    /** The job is done: ack, and run nothing. */
    ACK,
    /** Nack, and leave the job as it is. */
    NACK,
    /** The job is dead of its expiry; nack. */
    EXPIRE,
    /** Claim and run it. If it then proves unreadable, it is dead with no attempt spent. */
    CLAIM,
    /** Store it as a new job, and decide again. */
    ADOPT
  }

  private DeliveryTable() {}

  /** Decides for a delivery whose job is {@code known}, or null if the ledger has no such id. */
  public static Verdict decide(@Nullable Known known, Accept accept) {
    if (known == null) {
      return accept == Accept.LEDGER ? Verdict.SET_ASIDE : Verdict.ADOPT;
    }
    if (!known.sameContent()) {
      return Verdict.SET_ASIDE;
    }
    if (known.state() == JobState.DONE) {
      return Verdict.ACK;
    }
    if (!known.state().isWaiting() || !known.due()) {
      return Verdict.NACK;
    }
    return known.expired() ? Verdict.EXPIRE : Verdict.CLAIM;
  }
}

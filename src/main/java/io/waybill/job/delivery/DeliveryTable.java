package io.waybill.job.delivery;

import io.waybill.job.JobState;
import org.jspecify.annotations.Nullable;

/** A delivery meets the ledger. The first row that fits decides. */
public final class DeliveryTable {
  /** What the ledger says of the job that a delivery names. */
  public record Known(JobState state, boolean sameContent, boolean due, boolean expired) {}

  /** What to do with a delivery. */
  public enum Action {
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
  public static Action decide(@Nullable Known known, Accept accept) {
    if (known == null) {
      return accept == Accept.LEDGER ? Action.SET_ASIDE : Action.ADOPT;
    }
    if (!known.sameContent()) {
      return Action.SET_ASIDE;
    }
    if (known.state() == JobState.DONE) {
      return Action.ACK;
    }
    if (!known.state().isWaiting() || !known.due()) {
      return Action.NACK;
    }
    return known.expired() ? Action.EXPIRE : Action.CLAIM;
  }
}

package io.waybill.job.delivery;

/** What a letter on the dead-letter queue means. Every failed attempt makes one. */
public final class LetterTable {
  /** How a letter relates to the ledger. */
  public enum Match {
    /** It is the current dispatch of a pending or queued job, with the same content. */
    CURRENT_DISPATCH,
    /** It has the id and content of a job and is not its current dispatch, or its job is erased. */
    KNOWN_JOB,
    /** It has the bytes of a job that a worker stored under a fresh id. */
    KNOWN_BYTES,
    /** The ledger lacks it, and a delivery of it would be adopted. */
    ADOPTABLE,
    NONE
  }

  /** What filing a letter does. The lower-case name is the ledger's word. */
  public enum Effect {
    /** The job is pending again with no attempt spent, unless the ledger finds it expired. */
    REDISPATCH,
    /** The letter is stored as a pending job. */
    ADOPT,
    NONE,
    /** The letter is kept whole as a dead job. */
    KEEP
  }

  private LetterTable() {}

  /** Decides for a letter that the broker dead-lettered for {@code reason}. */
  public static Effect decide(Match match, String reason) {
    return switch (match) {
      case CURRENT_DISPATCH -> Effect.REDISPATCH;
      case KNOWN_JOB -> Effect.NONE;
      case KNOWN_BYTES -> reason.equals("rejected") ? Effect.NONE : Effect.KEEP;
      // A worker nacks only what the ledger holds, so the ledger has gone back in time since.
      case ADOPTABLE -> reason.equals("rejected") ? Effect.ADOPT : Effect.KEEP;
      case NONE -> Effect.KEEP;
    };
  }
}

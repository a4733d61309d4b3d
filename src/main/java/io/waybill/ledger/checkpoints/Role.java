package io.waybill.ledger.checkpoints;

import java.util.Locale;

/**
 * What a checkpoint stands for on a function's record. The ledger's words are the lower-case names.
 */
public record Role(Kind kind, Part part) {
  /** What the function has used a name for. */
  public enum Kind {
    /** Its own input, under the name of its step in the route. */
    INPUT,
    STEP,
    MODEL,
    SUBMIT,
    SIGNAL,
    SLEEP,
    MAP;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A name has at most one of each, and never both an output and a failure. */
  public enum Part {
    OUTPUT,
    /** The message of a permanent failure or of a timeout. */
    FAILURE,
    /** The terms of a wait. */
    BEGUN,
    /** The message with which it first failed an attempt. */
    TRIED,
    /** The function has gone on after the failure, so a replay leaves that standing. */
    PASSED;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Role of(String kind, String part) {
    return new Role(
        Kind.valueOf(kind.toUpperCase(Locale.ROOT)), Part.valueOf(part.toUpperCase(Locale.ROOT)));
  }
}

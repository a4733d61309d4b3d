package io.waybill.job;

import io.waybill.runtime.text.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a parked job waits for.
 *
 * @param name the signal's, or the children's queue; empty for a time
 * @param time the length of a sleep, or the most that a signal may take
 */
public record Wait(Kind kind, String name, @Nullable Duration time) {
  /** The lower-case name is the ledger's word. */
  public enum Kind {
    SIGNAL,
    TIME,
    CHILDREN
  }

  /** For the timeline. */
  public String describe(int children) {
    String length = time == null ? "" : Durations.format(time);
    return switch (kind) {
      case SIGNAL -> "for the signal " + name + (time == null ? "" : ", at most " + length);
      case TIME -> "for " + length;
      case CHILDREN -> "for " + children + (children == 1 ? " child in " : " children in ") + name;
    };
  }
}

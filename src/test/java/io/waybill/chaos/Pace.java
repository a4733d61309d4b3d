package io.waybill.chaos;

import java.time.Duration;
import java.util.Map;

/**
 * How long faults last, and which settings the workers get.
 *
 * @param full Waybill's defaults, long faults, and the promised time limits enforced
 */
record Pace(boolean full, Map<String, String> settings) {
  static final Pace FULL = new Pace(true, Map.of());

  /** For a build, which may run on any machine and so asserts no time. */
  static final Pace BRIEF =
      new Pace(false, Map.of("WAYBILL_LAPSE", "6s", "WAYBILL_AUDIT_INTERVAL", "2s"));

  int pick(int whenFull, int whenBrief) {
    return full ? whenFull : whenBrief;
  }

  Duration seconds(int whenFull, int whenBrief) {
    return Duration.ofSeconds(pick(whenFull, whenBrief));
  }
}

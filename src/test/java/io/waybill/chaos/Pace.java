package io.waybill.chaos;

import java.time.Duration;
import java.util.Map;

/**
 * How long faults last, and which settings the workers get.
 *
 * @param full Waybill's defaults, long faults, and the promised time limits enforced
 * @param slots the {@code concurrency} of each queue that carries load
 */
record Pace(boolean full, int slots, Map<String, String> settings) {
  static final Pace FULL = new Pace(true, 8, Map.of());

  /** For a build, which may run on any machine and so asserts no time. */
  static final Pace BRIEF =
      new Pace(
          false,
          8,
          Map.of(
              "WAYBILL_LAPSE",
              "6s",
              "WAYBILL_AUDIT_INTERVAL",
              "2s",
              "WAYBILL_MODEL_FIRST_PROBE_INTERVAL",
              "2s"));

  /** Brief faults beside a {@link HeavyLoad}. */
  static final Pace HEAVY = new Pace(false, 64, BRIEF.settings);

  /** A little more than the workers' prefetch buffers take from one queue. */
  int overPrefetch() {
    return 2 * slots * Fleet.SIZE + 18;
  }

  int pick(int whenFull, int whenBrief) {
    return full ? whenFull : whenBrief;
  }

  Duration seconds(int whenFull, int whenBrief) {
    return Duration.ofSeconds(pick(whenFull, whenBrief));
  }
}

package io.waybill.support;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Waits long enough for a busy machine, and is safe to use from several threads at once. */
public final class Patience {
  public static final Duration LIMIT = Duration.ofMinutes(3);

  private Patience() {}

  /** Budgets start afresh at midnight UTC, so no test that spends one may run across it. */
  static void letMidnightPass() {
    until("midnight UTC", () -> LocalTime.now(ZoneOffset.UTC).isBefore(LocalTime.of(23, 58)));
  }

  /** Fails, naming {@code what}, if the condition does not come true. */
  public static void until(String what, Callable<Boolean> condition) {
    try {
      Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval((polls, last) -> Duration.ofMillis(Math.min(10L * polls, 400)))
          .atMost(LIMIT)
          .until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("waited " + LIMIT.toSeconds() + " s in vain for " + what, e);
    }
  }
}

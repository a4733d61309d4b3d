package io.waybill.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.waybill.call.model.Window;
import io.waybill.call.model.Window.Kind;
import io.waybill.job.PacedCalls.RetryAfter;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Simulated time, so these are counts. {@code bin/bench-models} has the real thing. */
class PaceTest {
  @ParameterizedTest
  @CsvSource({
    "6, 10, 1000",
    "6, 60, 1000",
    "60, 1, 1000",
    "60, 10, 1000",
    "60, 60, 1000",
    "600, 1, 400",
    "600, 10, 400",
    "600, 1, 6000",
    "600, 10, 6000",
    "600, 60, 6000",
    "6000, 1, 20000",
    "6000, 10, 30000",
    "6000, 60, 60000"
  })
  void callsComeNearAnyKindOfLimitAndFewAreRefused(int perMinute, int length, int calls) {
    double rate = perMinute / 60.0;
    for (Kind kind : Kind.values()) {
      for (RetryAfter retryAfter : RetryAfter.values()) {
        for (boolean headers : new boolean[] {true, false}) {
          Window window = new Window(kind, perMinute, length);
          PacedCalls run =
              new PacedCalls(1, now -> window.take(1, now + 20.37), retryAfter, headers ? rate : 0);
          double share = calls / run.finish(calls) / rate;

          String which = kind + ", Retry-After " + retryAfter + (headers ? ", headers" : "");
          assertThat(share).as(which).isGreaterThan(0.9);
          assertThat(run.refusedShare()).as(which).isLessThan(headers ? 0.02 : 0.05);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "1, 20", "50, 20", "100, 1", "2000, 20"})
  void refusalThatWasNoLimitIsSoonForgotten(int call, double wait) {
    Window window = new Window(Kind.BUCKET, 3000, 1);
    AtomicInteger count = new AtomicInteger();
    PacedCalls run =
        new PacedCalls(
            1,
            now -> count.incrementAndGet() == call ? wait : window.take(1, now),
            RetryAfter.EXACT,
            0);

    assertThat(run.finish(30_000) - wait).as("seconds, of 600 at the least").isLessThan(630);
  }

  /** One server states its limit for ten seconds, and another for a day. */
  @ParameterizedTest
  @CsvSource({"100", "14400"})
  void statedLimitThatIsNotForAMinuteGivesWayToWhatTheServerDoes(int stated) {
    Window window = new Window(Kind.SLIDING, 600, 10);
    PacedCalls run =
        new PacedCalls(1, now -> window.take(1, now), RetryAfter.WHOLE_SECONDS, stated / 60.0);

    assertThat(18_000 / run.finish(18_000)).as("calls a second").isGreaterThan(9);
    assertThat(run.refusedShare()).isLessThan(0.02);
  }

  @Test
  void earlyCountThatIsALittleShortDoesNotUndercutTheStatedLimit() {
    Pace refusedOnce = new Pace(12, true, 10, 0, 0, 0, 1, 3, true);

    assertThat(1 / refusedOnce.after(new Pace.Refusal(1, 8, 12, 12)).requestGap())
        .isCloseTo(9.6, within(0.01));
    assertThat(1 / refusedOnce.after(new Pace.Refusal(1, 5, 12, 12)).requestGap())
        .isCloseTo(4.8, within(0.01));
  }
}

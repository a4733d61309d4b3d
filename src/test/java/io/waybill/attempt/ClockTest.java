package io.waybill.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ClockTest {
  private static final long LIMIT = TimeUnit.MILLISECONDS.toNanos(200);

  private final Clock clock = new Clock();
  private final long start = clock.nanoTime();

  @Test
  void longCallToAServerThatIsSlowForAllLeavesTheRouteItsTime() throws Exception {
    long sentAt = clock.nanoTime();
    boolean overrun =
        clock.calling(() -> {}, () -> 1000 * LIMIT, () -> isOverrunAfter(LIMIT * 3 / 4));

    assertThat(overrun).isFalse();
    assertThat(clock.nanoTime() - sentAt)
        .isLessThanOrEqualTo(System.nanoTime() - sentAt - LIMIT / 2);
  }

  @Test
  void longCallToAQuickServerOverrunsEvenInsideAWait() throws Exception {
    assertThat(
            clock.waiting(
                () -> clock.calling(() -> {}, () -> LIMIT / 4, () -> isOverrunAfter(LIMIT + 1))))
        .isTrue();
  }

  private boolean isOverrunAfter(long nanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(nanos + 1_000_000);
    return clock.isOverrun(start, LIMIT);
  }
}

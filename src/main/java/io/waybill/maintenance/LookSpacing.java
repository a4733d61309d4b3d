package io.waybill.maintenance;

import java.time.Duration;
import java.util.function.Supplier;

/** Spaces out a look that costs as much as the backlog is long, to a small share of the time. */
final class LookSpacing {
  private static final int TIMES = 200;

  private long nextNanos = System.nanoTime();

  boolean isDue() {
    return System.nanoTime() - nextNanos >= 0;
  }

  <T> T look(Supplier<T> look) {
    long start = System.nanoTime();
    T seen = look.get();
    long end = System.nanoTime();
    // One that waited for a lock must not put off the next for long.
    nextNanos = end + Math.min(TIMES * (end - start), Duration.ofMinutes(1).toNanos());
    return seen;
  }
}

package io.waybill.dispatch;

import io.waybill.ledger.dispatch.Dispatches.Due;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Giving turns reads a queue's whole window, so a large one is filled less often and in larger
 * parts.
 */
final class TurnSpacing {
  private static final long NANOS_PER_PLACE = 20_000;
  private static final long MOST_NANOS = 50_000_000;

  private final Map<String, Long> nextNanos = new HashMap<>();

  Duration until(String queue) {
    Long next = nextNanos.get(queue);
    return next == null ? Duration.ZERO : Duration.ofNanos(next - System.nanoTime());
  }

  void given(Due due) {
    nextNanos.put(
        due.queue(), System.nanoTime() + Math.min(due.window() * NANOS_PER_PLACE, MOST_NANOS));
  }
}

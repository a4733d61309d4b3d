package io.waybill.call.model;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** A server's limit per minute, enforced on a shorter sliding window, as Azure does. */
final class Window {
  private record Use(long nanos, long amount) {}

  private final long lengthNanos;
  private final long limit;
  private final Deque<Use> uses = new ArrayDeque<>();
  private long used;

  Window(long perMinute, Duration length) {
    this.lengthNanos = length.toNanos();
    this.limit = perMinute * length.toMillis() / 60_000;
  }

  /** Takes {@code amount} and returns 0, or returns the milliseconds until there may be room. */
  synchronized long take(long amount) {
    long now = System.nanoTime();
    while (!uses.isEmpty() && now - uses.peek().nanos() >= lengthNanos) {
      used -= uses.remove().amount();
    }
    if (used + amount > limit) {
      return 1 + (uses.element().nanos() + lengthNanos - now) / 1_000_000;
    }
    uses.add(new Use(now, amount));
    used += amount;
    return 0;
  }
}

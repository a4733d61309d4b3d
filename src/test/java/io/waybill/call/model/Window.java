package io.waybill.call.model;

import java.util.ArrayDeque;
import java.util.Deque;

/** A server's limit per minute, enforced over a time that may be shorter. Times are in seconds. */
public final class Window {
  /** How room comes back. */
  public enum Kind {
    /** Evenly, up to one length's worth. */
    BUCKET,
    /** All at once, at each multiple of the length. */
    FIXED,
    /** One length after it was taken. */
    SLIDING
  }

  private record Use(double until, long amount) {}

  private final Kind kind;
  private final double length;
  private final double limit;
  private final Deque<Use> uses = new ArrayDeque<>();
  private double used;
  private double latest;

  public Window(Kind kind, long perMinute, int length) {
    this.kind = kind;
    this.length = length;
    this.limit = perMinute * length / 60.0;
  }

  /** Takes {@code amount} and returns 0, or returns the time until there may be room. */
  public synchronized double take(long amount, double now) {
    if (kind == Kind.BUCKET) {
      used = Math.max(0, used - (now - latest) * limit / length);
      latest = now;
    }
    while (!uses.isEmpty() && uses.peek().until() <= now) {
      used -= uses.remove().amount();
    }
    if (used + amount > limit) {
      return kind == Kind.BUCKET
          ? (used + amount - limit) * length / limit
          : uses.element().until() - now;
    }
    used += amount;
    if (kind != Kind.BUCKET) {
      uses.add(new Use(now + length - (kind == Kind.FIXED ? now % length : 0), amount));
    }
    return 0;
  }
}

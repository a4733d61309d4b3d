package io.waybill.ops.inspect;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A costly answer, kept for many times as long as it took to get. However many ask, and however
 * large the ledger, it takes a small share of one connection.
 */
final class CachedAnswer<T> {
  private static final int TIMES = 25;
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Supplier<T> source;
  private volatile boolean stale;
  private @Nullable T value;
  private long untilNanos;

  CachedAnswer(Supplier<T> source) {
    this.source = source;
  }

  synchronized T get() {
    long start = System.nanoTime();
    if (value == null || stale || start - untilNanos > 0) {
      stale = false;
      value = null;
      value = source.get();
      long end = System.nanoTime();
      untilNanos = end + Math.min(LONGEST_NANOS, (end - start) * TIMES);
    }
    return value;
  }

  void forget() {
    stale = true;
  }
}

package io.waybill.http;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Answers from the last second, so that a stream of submits need not ask for each. */
final class RecentAnswers<V> {
  private static final long LIFE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Map<String, V> values = new HashMap<>();
  private long sinceNanos = System.nanoTime();

  synchronized @Nullable V get(String key) {
    if (System.nanoTime() - sinceNanos > LIFE_NANOS) {
      values.clear();
      sinceNanos = System.nanoTime();
    }
    return values.get(key);
  }

  synchronized V put(String key, V value) {
    values.put(key, value);
    return value;
  }
}

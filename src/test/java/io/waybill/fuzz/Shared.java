package io.waybill.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What a target starts at its first input, and keeps for the others. */
public final class Shared<T extends AutoCloseable> {
  private static final List<Shared<?>> ALL = new ArrayList<>();

  private final Callable<T> start;
  private T started;

  public Shared(Callable<T> start) {
    this.start = start;
    ALL.add(this);
  }

  static void closeAll() throws Exception {
    for (Shared<?> each : ALL) {
      each.close();
    }
  }

  public T get() throws Exception {
    if (started == null) {
      started = start.call();
    }
    return started;
  }

  void close() throws Exception {
    try (T last = started) {
      started = null;
    }
  }
}

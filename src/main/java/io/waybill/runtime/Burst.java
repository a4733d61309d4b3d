package io.waybill.runtime;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** A run of work on one thread, whose writes to a socket can share a flush at its end. */
public final class Burst {
  private static final ThreadLocal<Burst> CURRENT = new ThreadLocal<>();

  private final Set<Runnable> flushes = new HashSet<>();
  private boolean unhurried;

  private Burst() {}

  /** A write that awaits no reply. */
  public interface Write {
    void run() throws IOException;
  }

  /** {@code work} must not block, since it holds back what it has written. */
  public static void run(Runnable work) {
    if (CURRENT.get() != null) {
      work.run();
      return;
    }
    Burst burst = new Burst();
    CURRENT.set(burst);
    try {
      work.run();
    } finally {
      CURRENT.remove();
      burst.flushes.forEach(Runnable::run);
    }
  }

  /** Lets {@code write} leave its flush to this thread's burst, if it is in one. */
  public static void unhurried(Write write) throws IOException {
    Burst burst = CURRENT.get();
    if (burst == null) {
      write.run();
      return;
    }
    burst.unhurried = true;
    try {
      write.run();
    } finally {
      burst.unhurried = false;
    }
  }

  /** Answers whether a burst will see to {@code flush}. If not, the caller flushes now. */
  public static boolean defer(Runnable flush) {
    Burst burst = CURRENT.get();
    if (burst == null || !burst.unhurried) {
      return false;
    }
    burst.flushes.add(flush);
    return true;
  }
}

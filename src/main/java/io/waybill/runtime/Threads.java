package io.waybill.runtime;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Waybill's threads are daemons: a step that never returns must not keep the JVM alive. */
public final class Threads {
  private Threads() {}

  /** Makes threads called {@code waybill-NAME-N}. */
  public static ThreadFactory named(String name) {
    return named(name, Thread.currentThread().getContextClassLoader());
  }

  /** For threads that outlive their first user, whose class loader they must not keep. */
  static ThreadFactory shared(String name) {
    return named(name, Threads.class.getClassLoader());
  }

  static String prefix(String name) {
    return "waybill-" + name + "-";
  }

  private static ThreadFactory named(String name, ClassLoader loader) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String threadName = prefix(name) + count.incrementAndGet();
      Thread thread = new Thread(() -> run(task), threadName);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }

  /** At most {@code count} threads, which end when idle, so it needs no shutdown. */
  public static ExecutorService upTo(int count, String name) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            count, count, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Karaf's framework can keep a thread that has ended, and with it a bundle that was removed. */
  private static void run(Runnable task) {
    try {
      task.run();
    } catch (OutOfMemoryError e) {
      Halt.ifOutOfMemory(e);
      throw e;
    } finally {
      Thread.currentThread().setContextClassLoader(null);
    }
  }
}

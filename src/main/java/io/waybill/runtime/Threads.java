package io.waybill.runtime;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.apache.camel.util.concurrent.ThreadType;

/** Waybill's threads are daemons: a step that never returns must not keep the JVM alive. */
public final class Threads {
  private Threads() {}

  /** Makes threads called {@code waybill-NAME-N}. */
  public static ThreadFactory named(String name) {
    return named(name, 0);
  }

  /** The same, with a stack of {@code stackBytes}. */
  public static ThreadFactory named(String name, long stackBytes) {
    return named(name, stackBytes, Thread.currentThread().getContextClassLoader());
  }

  /** For threads that outlive their first user, whose class loader they must not keep. */
  static ThreadFactory shared(String name) {
    return named(name, 0, Threads.class.getClassLoader());
  }

  /**
   * The same for users' code, on virtual threads if Camel is set to use them. Before Java 24, a
   * wait inside {@code synchronized} would hold one of the few real threads under them.
   */
  static ThreadFactory forJobs() {
    return ThreadType.current() == ThreadType.VIRTUAL && Runtime.version().feature() >= 24
        ? new CamelThreadFactory(prefix("#name#") + "#counter#", "shared", /* daemon= */ true)
        : shared("shared");
  }

  static String prefix(String name) {
    return "waybill-" + name + "-";
  }

  private static ThreadFactory named(String name, long stackBytes, ClassLoader loader) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String threadName = prefix(name) + count.incrementAndGet();
      Thread thread = new Thread(null, () -> run(task), threadName, stackBytes);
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

package io.waybill.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * Gives every task a thread without waking one for each. While tasks wait, exactly one more thread
 * is on its way: tasks that block get a thread each, and quick ones share the few that are awake.
 * An idle thread soon ends, so this needs no shutdown.
 */
public final class SharedThreads {
  private static final long IDLE_SECONDS = 2;
  private static final Duration SLOW = Duration.ofMillis(250);
  private static final Duration UNTIL_NEXT_TRY = Duration.ofMillis(50);

  private final Executor threads;
  private final int mostQuick;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final Map<Thread, Long> busySinceNanos = new HashMap<>();
  private final Runnable work = this::work;
  private final Alarm nextTry = new Alarm(this::tryAgain);
  private boolean threadOnItsWay;
  private boolean nextTrySet;
  private boolean stopped;

  public SharedThreads() {
    this(Integer.MAX_VALUE);
  }

  /**
   * For tasks that would only queue for something else: no thread is added while {@code mostQuick}
   * are at work. A task that proves slow stops counting, so that it cannot hold up the others.
   */
  public SharedThreads(int mostQuick) {
    this(mostQuick, Threads.shared("shared"));
  }

  /** The same on virtual threads, which need Java 21. */
  public static SharedThreads virtual() {
    return new SharedThreads(
        Integer.MAX_VALUE,
        new VirtualThreadTaskExecutor(Threads.prefix("virtual")).getVirtualThreadFactory());
  }

  SharedThreads(int mostQuick, ThreadFactory factory) {
    this.mostQuick = mostQuick;
    threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            factory);
  }

  /**
   * Runs tasks as a thread of {@link Threads#named} would: with that name, and the caller's loader.
   */
  public Executor named(String name) {
    String prefix = Threads.prefix(name);
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return task ->
        add(
            () -> {
              Thread thread = Thread.currentThread();
              thread.setContextClassLoader(loader);
              String was = thread.getName();
              int number = was.lastIndexOf('-') + 1;
              // Renaming is a system call, too dear for every job of a busy queue.
              if (number != prefix.length() || !was.startsWith(prefix)) {
                thread.setName(prefix + was.substring(number));
              }
              task.run();
            });
  }

  /** Interrupts the tasks that run, and rejects new ones. Those that wait still run. */
  public synchronized void stop() {
    stopped = true;
    busySinceNanos.keySet().forEach(Thread::interrupt);
  }

  private void add(Runnable task) {
    synchronized (this) {
      if (stopped) {
        throw new RejectedExecutionException();
      }
      tasks.add(task);
    }
    summon();
  }

  private void summon() {
    synchronized (this) {
      if (threadOnItsWay || tasks.isEmpty()) {
        return;
      } else if (isCrowded()) {
        tryLater();
        return;
      }
      threadOnItsWay = true;
    }
    try {
      threads.execute(work);
    } catch (OutOfMemoryError noThread) {
      arrived();
      tryLater();
    }
  }

  private boolean isCrowded() {
    if (busySinceNanos.size() < mostQuick) {
      return false;
    }
    long slowBefore = System.nanoTime() - SLOW.toNanos();
    return busySinceNanos.values().stream().filter(since -> since - slowBefore > 0).count()
        >= mostQuick;
  }

  private synchronized void tryLater() {
    if (!nextTrySet) {
      nextTry.set(UNTIL_NEXT_TRY);
      nextTrySet = true;
    }
  }

  private void tryAgain() {
    synchronized (this) {
      nextTrySet = false;
    }
    summon();
  }

  private void work() {
    arrived();
    try {
      for (Runnable task = next(); task != null; task = next()) {
        summon();
        task.run();
      }
    } finally {
      synchronized (this) {
        busySinceNanos.remove(Thread.currentThread());
      }
    }
  }

  private synchronized void arrived() {
    threadOnItsWay = false;
  }

  private synchronized @Nullable Runnable next() {
    // An interrupt was meant for the last task, which may have been another queue's.
    var unused = Thread.interrupted();
    if (tasks.isEmpty()) {
      busySinceNanos.remove(Thread.currentThread());
      return null;
    }
    busySinceNanos.put(Thread.currentThread(), System.nanoTime());
    return tasks.remove();
  }
}

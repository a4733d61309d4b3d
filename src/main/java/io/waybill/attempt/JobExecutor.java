package io.waybill.attempt;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives every task a thread without waking one for each. While tasks wait, exactly one more thread
 * is on its way: steps that block get a thread each, and quick ones share the few that are awake.
 */
final class JobExecutor implements Executor {
  private final ExecutorService threads;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean threadOnItsWay;

  JobExecutor(ThreadFactory factory) {
    threads = Executors.newCachedThreadPool(factory);
  }

  @Override
  public void execute(Runnable task) {
    if (threads.isShutdown()) {
      throw new RejectedExecutionException();
    }
    synchronized (this) {
      tasks.add(task);
    }
    summon();
  }

  void shutdown() {
    threads.shutdown();
  }

  /** Also to be called now and then, in case the last thread could not be made. */
  void summon() {
    synchronized (this) {
      if (threadOnItsWay || tasks.isEmpty()) {
        return;
      }
      threadOnItsWay = true;
    }
    try {
      threads.execute(this::work);
    } catch (RejectedExecutionException | OutOfMemoryError noThread) {
      arrived();
    }
  }

  private void work() {
    arrived();
    for (Runnable task = next(); task != null; task = next()) {
      summon();
      task.run();
    }
  }

  private synchronized void arrived() {
    threadOnItsWay = false;
  }

  private synchronized @Nullable Runnable next() {
    return tasks.poll();
  }
}

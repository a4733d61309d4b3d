package io.waybill.runtime;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Blocks for a task or a time, without checked exceptions. */
public final class Blocking {
  /** Gives each task a thread of its own, on which it may block. */
  public static final Executor THREAD = task -> Threads.named("ops").newThread(task).start();

  private Blocking() {}

  /** The task's value, or the very exception that it threw. */
  public static <T> T join(CompletableFuture<T> task) {
    try {
      return task.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  public static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for jobs", e);
    }
  }
}

package io.waybill.worker;

import io.waybill.runtime.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Keeps the JVM from exiting under a stop that waits for jobs. The shutdown hooks of Camel Main and
 * Karaf give up after a time of their own.
 */
final class ExitHold {
  /** An exit that stops no context, such as a step's {@code System.exit}, is held no longer. */
  private static final long FOR_THE_STOP_SECONDS = 2;

  private final CountDownLatch stopping = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Thread hook;

  ExitHold(BooleanSupplier hasJobs) {
    hook = Threads.named("exit").newThread(() -> hold(hasJobs));
    unlessExiting(() -> Runtime.getRuntime().addShutdownHook(hook));
  }

  void stopping() {
    stopping.countDown();
  }

  void stopped() {
    stopped.countDown();
    unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(hook));
  }

  private void hold(BooleanSupplier hasJobs) {
    try {
      if (hasJobs.getAsBoolean() && stopping.await(FOR_THE_STOP_SECONDS, TimeUnit.SECONDS)) {
        stopped.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void unlessExiting(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException exiting) {
      // The hooks are running already.
    }
  }
}

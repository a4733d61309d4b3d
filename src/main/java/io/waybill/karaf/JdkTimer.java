package io.waybill.karaf;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/**
 * The one thread behind every {@link CompletableFuture} timeout. It never ends, and keeps hold of
 * the class loaders of the code that first needed it.
 */
final class JdkTimer {
  private JdkTimer() {}

  /** Has it started by a thread of the JDK's own, with none of this bundle's code on the stack. */
  static void startDetached() {
    CompletableFuture<String> trigger = new CompletableFuture<>();
    CompletableFuture<Void> started =
        trigger
            .thenRunAsync(() -> {}, task -> ForkJoinPool.commonPool().execute(task))
            .thenRunAsync(() -> {}, CompletableFuture.delayedExecutor(0, TimeUnit.SECONDS));
    trigger.complete("");
    started.join();
  }
}

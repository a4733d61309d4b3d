package io.waybill.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Patience;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedThreadsTest {
  @ParameterizedTest
  @ValueSource(ints = {Integer.MAX_VALUE, 100})
  void tasksThatBlockEachGetAThread(int mostQuick) {
    Executor executor = new SharedThreads(mostQuick).named("test");
    Phaser allAtOnce = new Phaser(200);

    for (int i = 0; i < 200; i++) {
      executor.execute(allAtOnce::arriveAndAwaitAdvance);
    }

    Patience.until("all 200 to run together", () -> allAtOnce.getPhase() == 1);
  }

  @Test
  void taskWaitsWhileNoThreadCanBeMade() {
    AtomicBoolean exhausted = new AtomicBoolean(true);
    ThreadFactory threads =
        task -> {
          if (exhausted.get()) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          return new Thread(task);
        };
    AtomicBoolean ran = new AtomicBoolean();

    new SharedThreads(1, threads).named("test").execute(() -> ran.set(true));
    assertThat(ran).isFalse();
    exhausted.set(false);

    Patience.until("the task", ran::get);
  }

  @Test
  void taskInheritsNoNameLoaderOrInterruptFromTheOneBefore() {
    AtomicBoolean made = new AtomicBoolean();
    ThreadFactory onlyOne =
        task -> {
          if (made.getAndSet(true)) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          return new Thread(task, "only-1");
        };
    SharedThreads threads = new SharedThreads(1, onlyOne);
    Executor second = threads.named("a");
    Phaser bothGiven = new Phaser(2);

    threads
        .named("a-b")
        .execute(
            () -> {
              bothGiven.arriveAndAwaitAdvance();
              Thread.currentThread().setContextClassLoader(null);
              Thread.currentThread().interrupt();
            });
    CompletableFuture<List<Object>> seen =
        CompletableFuture.supplyAsync(
            () -> {
              Thread thread = Thread.currentThread();
              return List.of(
                  thread.getName(), thread.getContextClassLoader(), thread.isInterrupted());
            },
            second);
    bothGiven.arrive();

    assertThat(seen)
        .succeedsWithin(Patience.LIMIT)
        .isEqualTo(List.of("waybill-a-1", Thread.currentThread().getContextClassLoader(), false));
  }
}

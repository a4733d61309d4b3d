package io.waybill.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.runtime.Threads;
import io.waybill.support.Patience;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class JobExecutorTest {
  @Test
  void stepsThatBlockEachGetAThread() {
    JobExecutor executor = new JobExecutor(Threads.named("test"));
    Phaser allAtOnce = new Phaser(200);

    for (int i = 0; i < 200; i++) {
      executor.execute(allAtOnce::arriveAndAwaitAdvance);
    }

    Patience.until("all 200 to run together", () -> allAtOnce.getPhase() == 1);
    executor.shutdown();
  }

  @Test
  void stepWaitsWhileNoThreadCanBeMade() {
    AtomicBoolean exhausted = new AtomicBoolean(true);
    ThreadFactory threads =
        task -> {
          if (exhausted.get()) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          return new Thread(task);
        };
    JobExecutor executor = new JobExecutor(threads);
    AtomicBoolean ran = new AtomicBoolean();

    executor.execute(() -> ran.set(true));
    assertThat(ran).isFalse();
    exhausted.set(false);
    executor.summon();

    Patience.until("the step", ran::get);
    executor.shutdown();
  }
}

package io.waybill.attempt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.RetryLater;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Memory;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who waits for the attempt that has the overdraft, and who gets out of its way. */
class ReplyShareTest {
  private static final long LARGE = 1024 * 1024;

  private final ReplyMemory memory = new ReplyMemory(new Memory(LARGE), Duration.ZERO);
  private final ReplyShare holder = share();

  @BeforeEach
  void overdraw() throws Exception {
    holder.begin(1, () -> false);
    read(holder);
  }

  @Test
  void branchSavesItsReplyAndItsJobReturnsToWaitBeforeItsRoute() throws Exception {
    ReplyShare first = share();
    first.begin(2, () -> false);
    elsewhere(() -> read(first)).get();
    assertThatThrownBy(first::throwIfGoingBack).isInstanceOf(RetryLater.class);
    try (ReplyRoom checkpoint = new ReplyRoom(first, "reply")) {
      assertThatThrownBy(() -> checkpoint.grow(LARGE)).isInstanceOf(RetryLater.class);
    }
    first.end();

    assertThatThrownBy(() -> share().begin(2, () -> true)).isInstanceOf(RetryLater.class);

    ReplyShare last = share();
    AtomicInteger looks = new AtomicInteger();
    last.begin(
        2,
        () -> {
          if (looks.incrementAndGet() == 3) {
            holder.end();
          }
          return false;
        });
    assertThat(looks).hasValue(3);
    elsewhere(() -> read(last)).get();
    last.throwIfGoingBack();
  }

  @Test
  void callOnItsJobsOwnThreadGivesUpItsPlaceToTheHolder() throws Exception {
    ReplyShare other = share();
    FutureTask<?> call =
        elsewhere(
            () -> {
              other.begin(2, () -> false);
              read(other);
            });
    while (!call.isDone()) {
      holder.noteWaitForPlace();
      Thread.onSpinWait();
    }

    call.get();
    assertThatThrownBy(other::throwIfGoingBack).isInstanceOf(RetryLater.class);
    assertThat(memory.saving.availablePermits()).isOne();
    holder.throwIfGoingBack();
  }

  private interface Step {
    void run() throws Exception;
  }

  private ReplyShare share() {
    return new ReplyShare(new Clock(), memory);
  }

  private static void read(ReplyShare share) throws Exception {
    try (ReplyRoom room = new ReplyRoom(share)) {
      room.grow(LARGE);
    }
  }

  private static FutureTask<?> elsewhere(Step step) {
    FutureTask<Step> task =
        new FutureTask<>(
            () -> {
              step.run();
              return step;
            });
    Blocking.THREAD.execute(task);
    return task;
  }
}

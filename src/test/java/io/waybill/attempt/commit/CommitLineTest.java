package io.waybill.attempt.commit;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class CommitLineTest {
  private final List<Runnable> threads = new CopyOnWriteArrayList<>();
  private final CommitLine line = new CommitLine(2, threads::add);
  private final List<Integer> ended = new CopyOnWriteArrayList<>();

  @Test
  void takesOneThreadForEachConnectionAndEndsEveryTransaction() {
    for (int i = 0; i < 5; i++) {
      int number = i;
      line.execute(() -> line.afterwards(() -> ended.add(number)));
    }
    assertThat(threads).hasSize(2);

    threads.forEach(Runnable::run);
    threads.clear();
    assertThat(ended).containsExactly(0, 1, 2, 3, 4);

    line.execute(() -> ended.add(5));
    threads.forEach(Runnable::run);
    assertThat(ended).endsWith(5);
  }

  @Test
  void transactionThatHasEndedIsNotKeptWaitingByOthersThatHang() {
    for (int i = 0; i < 5; i++) {
      line.execute(() -> {});
    }

    line.afterwards(() -> ended.add(1));

    eventually(() -> assertThat(threads).hasSize(3));
    threads.get(2).run();
    assertThat(ended).containsExactly(1);
  }
}

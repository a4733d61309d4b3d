package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each queue goes out, backs off and recovers by itself. */
class DispatchIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void backlogOfOneQueueDoesNotGoOutAheadOfAnothersJob() {
    String backlogged = idleQueue();
    rig.register("");
    store(backlogged, "bulk", 2000);
    store(rig.queue, "small", 1);

    rig.worker("", exchange -> {});

    rig.awaitState("small1", "done");
    assertThat(published().indexOf("small1")).isLessThan(2000);
  }

  @Test
  void queueThatNeverConfirmsHoldsUpNoOther() {
    String silent = idleQueue();
    rig.worker("", exchange -> {});

    try (Fault unconfirmed = rig.wire.drop(frame -> frame.is(Kind.CONFIRM, "silent1"))) {
      store(silent, "silent", 1);
      unconfirmed.awaitHit();
      store(rig.queue, "small", 1);

      rig.awaitState("small1", "done");
      assertThat(rig.receipts("silent1", "publish")).as("its confirm is still awaited").isEmpty();
      rig.wire.cut();
    }
  }

  @Test
  void queueThatTheBrokerLacksIsProbedWithOneJobUntilAWorkerDeclaresIt() throws Exception {
    String missing = idleQueue();
    rig.amqp.queueDelete(missing);
    rig.worker("", exchange -> {});
    rig.worker("", exchange -> {});
    store(missing, "first", 1);
    eventually(() -> assertThat(rig.receipts("first1", "publish")).contains("returned"));

    store(missing, "bulk", 200);

    eventually(() -> assertThat(published()).contains("bulk2"));
    assertThat(published()).hasSizeLessThan(10);
    rig.start(routes -> routes.from("waybill:" + missing).process(exchange -> {}));
    eventually(() -> assertThat(rig.count("done")).isEqualTo(201));
    assertThat(published()).hasSizeLessThan(220);
  }

  @Test
  void purgedJobsRunWhileABacklogStandsAndSubmitsKeepComing() throws Exception {
    Semaphore turns = new Semaphore(0);
    List<String> runs = new CopyOnWriteArrayList<>();
    rig.set("waybill.auditInterval", "1s")
        .set("waybill.lapse", "4s")
        .worker(
            "concurrency=1&prefetch=1",
            exchange -> {
              turns.acquire();
              runs.add(Rig.jobId(exchange));
            });
    AtomicInteger submitted = new AtomicInteger();
    Runnable submit = () -> rig.submit("job" + submitted.incrementAndGet(), "1");
    Runnable oneInOneOut =
        () -> {
          submit.run();
          turns.release();
        };
    for (int i = 0; i < 4; i++) {
      submit.run();
    }
    eventually(
        () -> {
          oneInOneOut.run();
          assertThat(rig.job("job1", "created_at < now() - interval '3s'")).isEqualTo("t");
        });
    assertThat(published()).as("a mere backlog").doesNotHaveDuplicates();
    eventually(() -> assertThat(rig.count("done")).isEqualTo(submitted.get() - 4));

    assertThat(rig.amqp.queuePurge(rig.queue).getMessageCount()).isPositive();
    int before = submitted.get();
    for (int i = 0; i < 10; i++) {
      submit.run();
    }

    eventually(
        () -> {
          oneInOneOut.run();
          assertThat(
                  rig.db.column(
                      "select state from waybill.jobs where substr(id, 4)::int <= ?", before))
              .containsOnly("done");
        });
    turns.release(submitted.get());
    eventually(() -> assertThat(rig.count("done")).isEqualTo(submitted.get()));
    assertThat(runs).doesNotHaveDuplicates();
  }

  private String idleQueue() {
    String queue = rig.anotherQueue();
    rig.start(routes -> routes.from("waybill:" + queue).process(exchange -> {})).close();
    return queue;
  }

  private void store(String queue, String prefix, int jobs) {
    rig.db.column(
        "select count(waybill.submit(?, ? || n, '1')) from generate_series(1, ?) n",
        queue,
        prefix,
        jobs);
  }

  private List<String> published() {
    return rig.wire.frames(Kind.PUBLISH).stream()
        .map(Frame::messageIds)
        .flatMap(List::stream)
        .toList();
  }
}

package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.app.Application;
import io.waybill.app.Client;
import io.waybill.job.payload.Format;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Halt;
import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Patience;
import io.waybill.support.Rig;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** When a job may start, and when it may not. */
class StartGateIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void workerWithoutAFreshHeartbeatClaimsNothing() throws IOException {
    rig.set("waybill.lapse", "2s").worker("", step.open("a", "b"));
    rig.submit("a", "1");
    rig.awaitState("a", "done");

    try (Fault noHeartbeat = rig.sql.hold("into waybill.worker")) {
      eventually(() -> assertThat(consumers()).isZero());
      rig.submit("b", "1");
      assertThat(rig.amqp.messageCount(rig.queue)).isEqualTo(1);
      assertThat(step.runs()).containsExactly("a");
    }

    rig.awaitState("b", "done");
    assertThat(rig.job("b", "attempts")).isEqualTo("1");
  }

  @Test
  void haltedWorkerLetsItsClaimsLapseAndSaysWhy() {
    Application halted = rig.set("waybill.lapse", "2s").worker("", step);
    rig.submit("a", "1");
    step.awaitRun("a");

    Halt.ifOutOfMemory(new IllegalStateException(new OutOfMemoryError()));
    rig.submit("b", "1");
    rig.worker("", exchange -> {});

    rig.awaitState("a", "done");
    rig.awaitState("b", "done");
    assertThat(rig.job("a", "interruptions")).isEqualTo("1");
    assertThat(step.open("a").runs()).containsExactly("a");
    assertThat(halted.node().troubles().get(rig.queue)).contains("ran out of memory");
  }

  @Test
  void workerWhoseBackgroundThreadDiesHalts() {
    Application worker = rig.worker("", step);

    Patience.until("the timer", () -> timers().findAny().isPresent());
    timers().forEach(Thread::interrupt);

    eventually(() -> assertThat(worker.node().troubles().get(rig.queue)).contains("timer"));
    eventually(() -> assertThat(consumers()).isZero());
  }

  @Test
  void onlyAStartUsesATurnOfTheRate() {
    rig.register("");
    List<String> ids = IntStream.range(0, 40).mapToObj(n -> "cancelled-" + n).toList();
    ids.forEach(id -> rig.submit(id, "1"));
    try (Client client = Client.ofLedger(rig.settings())) {
      client.operations().control().cancel(rig.queue, ids, "test");
    }
    rig.submit("new", "1");
    rig.submit("next", "1");

    rig.worker("rate=1/1h", step.open("new", "next"));

    rig.awaitState("new", "done");
    assertThat(rig.job("next", "state")).isEqualTo("queued");
  }

  @Test
  void slowStopGivesItsUnstartedJobsToOtherWorkers() {
    Application leaving = rig.set("waybill.grace", "5m").worker("concurrency=1&prefetch=3", step);
    List.of("slow", "b", "c", "d").forEach(id -> rig.submit(id, "1"));
    step.awaitRun("slow");

    CompletableFuture<Void> stopped = CompletableFuture.runAsync(leaving::close, Blocking.THREAD);
    rig.worker("", exchange -> {});

    eventually(() -> assertThat(rig.count("done")).isEqualTo(3));
    step.open("slow");
    stopped.join();
    assertThat(rig.receipts("slow", "delivery")).containsExactly("ack sent");
    assertThat(rig.db.column("select distinct concat(state, attempts) from waybill.jobs"))
        .containsExactly("done1");
    assertThat(rig.events("b")).containsExactly("deferred");
    assertThat(step.runs()).containsExactly("slow");
  }

  @Test
  void workerWhoseStartFailsChangesNoQueue() {
    String other = rig.anotherQueue();
    rig.start(
            routes -> {
              routes.from("waybill:" + other).process(step);
              routes.from(rig.uri("")).process(step);
            })
        .close();

    assertThatThrownBy(
            () ->
                rig.start(
                    routes -> {
                      routes.from("waybill:" + other + "?format=text").process(step);
                      routes.from(rig.uri("format=text&ttl=1m")).process(step);
                    }))
        .hasStackTraceContaining("x-message-ttl");

    try (Client client = Client.ofLedger(rig.settings())) {
      assertThat(client.operations().queue(other).format()).isEqualTo(Format.JSON);
      assertThat(client.operations().queue(rig.queue).format()).isEqualTo(Format.JSON);
      assertThat(client.operations().queue(rig.queue).ttl()).isNull();

      rig.worker("format=text", step);
      assertThat(client.operations().queue(rig.queue).format()).isEqualTo(Format.TEXT);
    }
  }

  private long consumers() throws IOException {
    return rig.amqp.consumerCount(rig.queue);
  }

  private static Stream<Thread> timers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("waybill-timer"));
  }
}

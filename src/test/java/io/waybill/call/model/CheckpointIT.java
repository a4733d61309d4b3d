package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.AskAgain;
import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.ops.Control;
import io.waybill.ops.Operations;
import io.waybill.support.Child;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A reply that reached the ledger is never bought again. */
class CheckpointIT extends ModelRig {
  private static final String MODEL = "waybill-model:m";

  @Test
  void retryBuysNoneOfItsCallsAgain() {
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri("backoff=10ms"))
                    .to(MODEL)
                    .to(MODEL)
                    .to(MODEL)
                    .process(failsAtFirst())));
    submitMany(20);
    awaitDone(20);

    assertThat(server.count()).isEqualTo(60);
    assertThat(rig.job("j7", "attempts || result_text")).isEqualTo("2\"re: re: re: j7\"");
    assertThat(calls("j7", "reuses || ' ' || gave_result"))
        .containsExactly("1 true", "1 true", "1 true");
    assertThat(used(null).saved().cost()).isEqualByComparingTo("0.024");
    assertThat(checkpoints()).isEmpty();
  }

  @Test
  void afterAKillAndADeployOnlyTheChangedRequestIsBought(@TempDir Path folder) throws Exception {
    Files.writeString(
        folder.resolve("old.camel.yaml"),
        """
        - from:
            uri: waybill:%s
            steps:
              - to: waybill-model:default
              - to: waybill-model:default?system=Old
              - log: bought both
              - delay:
                  constant: 600000
        """
            .formatted(rig.queue));
    Child old =
        rig.closeLater(
            jar().withEnv("WAYBILL_LAPSE", "2s").start("run", "--routes", folder.toString()));
    old.awaitOutput("is being consumed");
    rig.publish("a", "\"a\"");
    old.awaitOutput("bought both");
    old.kill();

    rig.set("waybill.lapse", "2s").set("waybill.model.default.url", server.url());
    rig.set("waybill.model.default.key", "another-key").set("waybill.model.default.model", "small");
    rig.start(
        routes ->
            routes
                .from(rig.uri(""))
                .to("waybill-model:default", "waybill-model:default?system=New"));
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "interruptions")).isEqualTo("1");
    assertThat(server.seen())
        .extracting(request -> request.json().at("/messages/0/content").asText())
        .containsExactly("a", "Old", "New");
  }

  @Test
  void runsThatCountAsNoAttemptStillReuseEvenALargeReply() {
    String large = "0123456789".repeat(100_000);
    server.answer(request -> StandIn.chat(large, "stop"));
    AtomicInteger runs = new AtomicInteger();
    Gates gates = new Gates();
    rig.set("waybill.grace", "0s");
    Application first =
        rig.start(
            routes ->
                routes
                    .from(rig.uri(""))
                    .to(MODEL)
                    .filter(exchange -> runs.incrementAndGet() == 1)
                    .throwException(new RetryLater(Duration.ZERO))
                    .end()
                    .process(gates));
    rig.submit("a", "\"a\"");
    gates.awaitRun("a");
    first.close();

    worker("");
    rig.awaitState("a", "done");

    assertThat(rig.events("a")).containsSubsequence("postponed", "reused", "released", "reused");
    assertThat(rig.job("a", "attempts")).isEqualTo("1");
    assertThat(rig.job("a", "result_text")).isEqualTo('"' + large + '"');
    assertThat(calls("a", "reuses")).containsExactly("2");
    assertThat(checkpoints()).isEmpty();
  }

  @Test
  void replayWaitsForNoLimitAndOnlyAFreshOneOrARejectionBuysAgain() {
    CountDownLatch release = new CountDownLatch(1);
    server.answer(
        request -> {
          if (request.prompt().equals("slow")) {
            release.await();
          }
          return StandIn.echo(request);
        });
    set("maxConcurrent", "1");
    AtomicReference<Exception> thrown = new AtomicReference<>(new IOException("no disk"));
    Control control =
        control(
            routes ->
                routes
                    .from(rig.uri("maxAttempts=1"))
                    .to(MODEL)
                    .process(exchange -> exchange.setException(thrown.get())));
    rig.submit("a", "\"a\"");
    rig.awaitState("a", "dead");
    rig.submit("slow", "\"slow\"");
    awaitRequests(2);

    replayUntilDead(control, /* fresh= */ false);
    assertThat(calls("a", "reuses")).containsExactly("1");
    release.countDown();
    rig.awaitState("slow", "dead");

    replayUntilDead(control, /* fresh= */ true);
    assertThat(calls("a", "reuses")).containsExactly("1", "0");
    assertThat(checkpoints()).containsExactly("a 3", "slow 1");

    thrown.set(new AskAgain());
    replayUntilDead(control, /* fresh= */ false);
    assertThat(checkpoints()).containsExactly("slow 1");
    assertThat(rig.events("a")).endsWith("reused", "rejected", "dead");
    replayUntilDead(control, /* fresh= */ false);
    assertThat(calls("a", "reuses")).containsExactly("1", "1", "0");

    new Cli(rig).run("prune", "--older-than", "0s", "--dead").orFail();
    assertThat(checkpoints()).isEmpty();
  }

  @Test
  void failingBranchLetsTheCallsThatAreOutBeRecorded() {
    CountDownLatch failed = new CountDownLatch(1);
    server.answer(
        request -> {
          failed.await();
          // Time for an attempt that did not wait to abort this call.
          Thread.sleep(200);
          return StandIn.echo(request);
        });
    rig.start(
        routes -> {
          routes
              .from(rig.uri("backoff=10ms"))
              .doTry()
              .to("direct:branches")
              .doFinally()
              .process(exchange -> failed.countDown());
          routes
              .from("direct:branches")
              .split(routes.body())
              .parallelProcessing()
              .streaming()
              .stopOnException()
              .choice()
              .when(routes.body().isEqualTo("bad"))
              .process(exchange -> awaitRequests(2))
              .process(failsAtFirst())
              .otherwise()
              .to(MODEL);
        });

    rig.submit("a", "[\"x\", \"bad\", \"y\"]");
    rig.awaitState("a", "done");

    assertThat(calls("a", "attempt || outcome || reuses")).containsExactly("1ok1", "1ok1");
  }

  @Test
  void lateReplyIsKeptUnlessItsJobIsDonePrunedOrReplayedFresh() {
    List<String> ids = List.of("cancelled", "done", "fresh", "pruned", "replayed");
    CountDownLatch late = new CountDownLatch(1);
    server.answer(
        request -> {
          if (request.number() <= ids.size()) {
            late.await();
          }
          return StandIn.echo(request);
        });
    Gates gates = new Gates();
    Control control =
        control(
            routes ->
                routes
                    .from(rig.uri(""))
                    .filter(routes.simple("${header.CamelWaybillAttempt} > 1"))
                    .process(gates)
                    .stop()
                    .end()
                    .to(MODEL));
    ids.forEach(id -> rig.submit(id, "\"hi\""));
    awaitRequests(ids.size());

    Cli cli = new Cli(rig);
    cli.run("cancel", rig.queue, "pruned").orFail();
    cli.run("prune", "--older-than", "0s").orFail();
    cli.run("cancel", rig.queue, "cancelled", "done", "fresh", "replayed").orFail();
    control.replay(rig.queue, List.of("done", "replayed"), /* fresh= */ false, "test");
    control.replay(rig.queue, List.of("fresh"), /* fresh= */ true, "test");
    gates.open("done");
    rig.awaitState("done", "done");
    late.countDown();

    Rig.eventually(
        () -> assertThat(rig.db.column("select outcome from waybill.calls")).containsOnly("ok"));
    assertThat(checkpoints()).containsExactly("cancelled 1", "replayed 1");
    gates.open("fresh", "replayed");
    awaitDone(3);
    assertThat(checkpoints()).containsExactly("cancelled 1");
  }

  @Test
  void onCommitRejectsAReplyAfterItsRollback() {
    server.answer(request -> StandIn.chat("reply " + request.number(), "stop"));
    rig.start(
        routes -> {
          routes.from(rig.uri("backoff=10ms&onCommit=direct:store")).to(MODEL);
          routes
              .from("direct:store")
              .filter(routes.body().isEqualTo("reply 1"))
              .throwException(new AskAgain());
        });

    rig.submit("a", "\"a\"");

    rig.awaitState("a", "done");
    assertThat(rig.job("a", "result_text")).isEqualTo("\"reply 2\"");
  }

  private Control control(LambdaRouteBuilder routes) {
    return Operations.of(rig.start(routes).node()).control();
  }

  private void replayUntilDead(Control control, boolean fresh) {
    assertThat(control.replay(rig.queue, List.of("a"), fresh, "test").changed()).isEqualTo(1);
    rig.awaitState("a", "dead");
  }

  /** Each one's job, and the attempt that bought it. */
  private List<String> checkpoints() {
    return rig.db.column(
        "select j.id || ' ' || k.attempt from waybill.checkpoint k join waybill.job j on j.seq = k.job order by 1");
  }

  private static Processor failsAtFirst() {
    return exchange -> {
      if (exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, int.class) == 1) {
        throw new IllegalStateException("not yet");
      }
    };
  }
}

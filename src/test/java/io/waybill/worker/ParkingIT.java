package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A job that waits for a signal or a time. */
class ParkingIT extends ParkingRig {
  private static final String AWAIT = "waybill-await:approval";

  @Test
  void parkedJobHoldsNothingAndAnyWorkerGoesOnAfterItsStep() throws Exception {
    Application first =
        worker("concurrency=1", route -> route.process(mark("before")).to(AWAIT + "?timeout=1d"));
    rig.submit("a", "1");
    rig.submit("b", "2");
    awaitCount("parked", 2);
    Rig.eventually(() -> assertThat(rig.receipts("b", "delivery")).containsExactly("nack sent"));
    assertThat(rig.amqp.messageCount(rig.queue)).isZero();
    assertThat(rig.job("a", "attempts || parked_at_step")).isEqualTo("0" + AWAIT);
    assertThat(cli("show", "a").out())
        .containsPattern("not running +it waits for the signal approval, since 20\\S+ until 20");
    rig.publish("a", "1");
    Rig.eventually(() -> assertThat(rig.receipts("a", "delivery")).hasSize(2));
    first.close();

    worker(
        "",
        route ->
            route
                .log("new")
                .process(mark("before"))
                .to(AWAIT + "?timeout=2d")
                .setBody()
                .simple("${body}${header.CamelWaybillSignal[ok]}"));
    assertThat(cli("signal", "a", "approval", "{\"ok\": 1.0}").orFail()).startsWith("sent");
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "attempts || result_text")).isEqualTo("1\"11.0\"");
    assertThat(ran).containsExactly("before a", "before b");
    assertThat(rig.db.column("select waybill.signal(?, 'a', 'approval', '{\"ok\": 1}')", rig.queue))
        .containsExactly("f");
    assertThat(cli("signal", "a", "approval", "2").err()).contains("another value");
    assertThat(cli("signal", "a", "other").err()).contains("it is done");
    assertThat(cli("signal", "b", "approval", "yes").err()).contains("text needs its quotes");
    assertThat(cli("show", "a").out()).containsPattern("signalled by cli:\\S+ \\(approval = \\{");
    assertThat(rows("parked")).isEqualTo(1);
  }

  @Test
  void signalThatComesWhileTheJobRunsOrCommitsLateIsNotLost() throws Exception {
    Gates gates = new Gates();
    worker("", route -> route.process(gates).to(AWAIT).setBody().header(WaybillHeaders.SIGNAL));
    rig.submit("early", "1");
    rig.submit("slow", "1");
    gates.awaitRun("early", "slow");
    cli("signal", "early", "approval").orFail();
    try (Connection open = rig.db.connect()) {
      open.setAutoCommit(false);
      try (Statement statement = open.createStatement()) {
        statement.execute("select waybill.signal('" + rig.queue + "', 'slow', 'approval')");
      }
      gates.open("early", "slow");
      rig.awaitState("early", "done");
      rig.awaitState("slow", "parked");
      Rig.eventually(() -> assertThat(rows("wait_note")).isZero());
      open.commit();
    }
    rig.awaitState("slow", "done");

    assertThat(rig.job("early", "result_text")).isEqualTo("true");
    assertThat(rig.events("early")).containsExactly("signalled", "parked");
  }

  @Test
  void timeoutKillsWithNoAttemptAReplayWaitsAgainAndAFreshOneForgetsTheSignal() {
    AtomicBoolean broken = new AtomicBoolean(true);
    worker(
        "",
        route ->
            route
                .process(mark("top"))
                .to("waybill-sleep:50ms")
                .to(AWAIT + "?timeout=200ms")
                .process(
                    exchange -> {
                      if (broken.get()) {
                        throw new PermanentFailure("broken");
                      }
                    }));
    rig.submit("a", "1");
    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "attempts || error"))
        .isEqualTo("0the signal approval did not come within 200ms");

    rig.db.execute("update waybill.parked set wait_millis = 3600000");
    cli("replay", "a").orFail();
    assertThat(rig.job("a", "state")).isEqualTo("parked");
    cli("signal", "a", "approval").orFail();
    Rig.eventually(() -> assertThat(rig.job("a", "state || error")).isEqualTo("deadbroken"));
    assertThat(ran).hasSize(1);

    broken.set(false);
    cli("replay", "a", "--fresh").orFail();
    Rig.eventually(() -> assertThat(rig.job("a", "state || error")).startsWith("deadthe signal"));
    assertThat(ran).hasSize(2);

    cli("signal", "a", "approval").orFail();
    new Cli(rig).run("prune", "--older-than", "0", "--dead").orFail();
    assertThat(rows("parked") + rows("signal")).isZero();
  }

  @Test
  void jobThatWentOnWithoutItsSignalDoesSoAtEveryAttempt() {
    Gates gates = new Gates();
    worker(
        "backoff=10ms",
        route ->
            route
                .to(AWAIT + "?timeout=50ms&onTimeout=continue")
                .process(gates)
                .process(
                    exchange -> {
                      ran.add(
                          String.valueOf(exchange.getMessage().getHeader(WaybillHeaders.SIGNAL)));
                      if (ran.size() == 1) {
                        throw new IllegalStateException("once");
                      }
                    }));
    rig.submit("a", "1");
    gates.awaitRun("a");
    cli("signal", "a", "approval").orFail();
    gates.open("a");
    rig.awaitState("a", "done");

    assertThat(ran).containsExactly("null", "null");
  }

  @Test
  void sameCallBeforeAndAfterAWaitIsTwoCallsAndALargeStateComesBackWhole() {
    String large = "é\"".repeat(300_000);
    rig.start(
        routes -> {
          routes
              .from(rig.uri(""))
              .to("waybill-checkpoint:direct:charge")
              .setHeader("large")
              .constant(large)
              .to("waybill-sleep:0")
              .to("waybill-checkpoint:direct:charge")
              .setBody()
              .header("large");
          routes
              .from("direct:charge")
              .process(
                  exchange ->
                      ran.add(
                          exchange.getMessage().getHeader(WaybillHeaders.CALL_ID, String.class)));
        });
    rig.submit("a", "1");
    rig.awaitState("a", "done");

    assertThat(ran).hasSize(2).doesNotHaveDuplicates();
    assertThat(large.equals(rig.job("a", "result #>> '{}'"))).isTrue();
    assertThat(rows("checkpoint")).isZero();
  }

  @Test
  void cancelledAttemptStartsNoFurtherCostlyStep() {
    Gates gates = new Gates();
    rig.start(
        routes -> {
          routes
              .from(rig.uri(""))
              .to("waybill-checkpoint:direct:first")
              .to("waybill-checkpoint:direct:second");
          routes.from("direct:first").process(gates);
          routes.from("direct:second").process(mark("second"));
        });
    rig.submit("a", "1");
    gates.awaitRun("a");
    cli("cancel", "a").orFail();
    gates.open("a");
    Rig.eventually(() -> assertThat(rig.receipts("a", "delivery")).hasSize(1));

    assertThat(ran).isEmpty();
    assertThat(rows("checkpoint")).as("kept for a replay").isEqualTo(1);
  }

  @Test
  void workerThatLacksTheStepHandsTheJobBackWhileAnotherHasItAndThenItIsDead() {
    Gates gates = new Gates();
    Application old =
        worker("concurrency=1&prefetch=1", route -> route.process(gates).to(AWAIT).id("approve"));
    gates.open("a", "b");
    rig.submit("a", "1");
    rig.submit("b", "1");
    awaitCount("parked", 2);
    rig.submit("busy", "1");
    gates.awaitRun("busy");
    worker("", route -> route.process(mark("new")).to("waybill-sleep:0").id("approve"));

    cli("signal", "a", "approval").orFail();
    Rig.eventually(() -> assertThat(rig.events("a")).contains("postponed"));
    gates.open("busy");
    rig.awaitState("a", "done");
    old.close();

    cli("signal", "b", "approval").orFail();
    rig.awaitState("b", "dead");
    assertThat(rig.job("b", "attempts || error"))
        .startsWith("0it was waiting at the step approve, which its route no longer has");
    cli("replay", "b", "--fresh").orFail();
    rig.awaitState("b", "done");
    assertThat(ran).containsExactly("new b");
  }
}

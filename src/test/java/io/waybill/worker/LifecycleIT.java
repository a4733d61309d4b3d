package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import io.waybill.api.Step;
import io.waybill.app.Application;
import io.waybill.consume.Drain;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.support.Frame;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.spi.RouteController;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starting, pausing and stopping a worker. */
class LifecycleIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void eachConsumerHasItsOwnChannelAndPrefetchOnADurableQuorumQueue() {
    String other = rig.anotherQueue();
    rig.start(
        routes -> {
          routes.from(rig.uri("concurrency=3")).process(step);
          routes.from("waybill:" + other + "?prefetch=1").process(step);
        });

    eventually(() -> assertThat(rig.wire.frames(Kind.CONSUME)).hasSize(4));

    assertThat(rig.wire.frames(Kind.CONSUME)).extracting(Frame::channel).doesNotHaveDuplicates();
    assertThat(List.of(prefetch(rig.queue), prefetch(other))).containsExactly(6, 1);
    assertThat(rig.wire.frames(frame -> frame.method() instanceof AMQP.Queue.Declare))
        .map(frame -> frame.as(AMQP.Queue.Declare.class))
        .filteredOn(declare -> !declare.getPassive())
        .isNotEmpty()
        .allMatch(AMQP.Queue.Declare::getDurable)
        .allMatch(
            declare -> declare.getArguments().get("x-queue-type").toString().equals("quorum"));
  }

  @Test
  void ledgerHearsOfAStoppedOrStartedRouteWithoutWaitingForTheNextHeartbeat() throws Exception {
    Application worker =
        rig.set("waybill.lapse", "1h")
            .start(routes -> routes.from(rig.uri("")).routeId("work").process(step));
    QueueStats census = new QueueStats(worker.node().ledger());
    eventually(() -> assertThat(census.workers(rig.queue)).hasSize(1));

    worker.context().getRouteController().stopRoute("work");
    eventually(() -> assertThat(census.workers(rig.queue)).isEmpty());

    worker.context().getRouteController().startRoute("work");
    eventually(
        () ->
            assertThat(census.workers(rig.queue))
                .singleElement()
                .returns(null, QueueStats.LiveWorker::trouble));
  }

  @Test
  void stopFinishesAndAcksWhatRunsAndStartsNothingElse() throws Exception {
    Application worker = rig.set("waybill.grace", "60s").worker("concurrency=2", step);
    List.of("a", "b", "c").forEach(id -> rig.submit(id, "1"));
    step.awaitRun("a", "b");
    rig.wire.awaitFrame(frame -> frame.is(Kind.DELIVER, "c"));

    Thread stop = new Thread(worker::close);
    stop.start();
    eventually(
        () ->
            assertThat(stop.getStackTrace())
                .extracting(StackTraceElement::getClassName)
                .contains(Drain.class.getName()));
    step.open("a", "b", "c");
    stop.join();

    assertThat(rig.wire.frames(Kind.ACK))
        .flatMap(Frame::messageIds)
        .containsExactlyInAnyOrder("a", "b");
    assertThat(rig.receipts("b", "delivery")).containsExactly("ack sent");
    assertThat(rig.job("c", "state || attempts")).isEqualTo("queued0");
    assertThat(rig.db.number("select count(*) from waybill.worker")).isZero();
    assertThat(rig.db.number("select sum(done) from waybill.throughput")).isEqualTo(2);
  }

  @Test
  void jobThatOutlastsTheGraceIsHandedBackUncounted() {
    Application worker = rig.set("waybill.grace", "1s").worker("", step);
    rig.submit("a", "1");
    step.awaitRun("a");

    worker.close();

    assertThat(rig.job("a", "concat(state, attempts, failures, interruptions)"))
        .isEqualTo("pending000");
    rig.worker("", step.open("a"));
    rig.awaitState("a", "done");
  }

  @Test
  void pauseStopsClaimsAtOnceAndClosesTheConsumerWhenDrained() throws Exception {
    rig.worker("concurrency=1", step);
    rig.submit("a", "1");
    step.awaitRun("a");
    rig.submit("b", "1");
    rig.wire.awaitFrame(frame -> frame.is(Kind.DELIVER, "b"));

    // With no notice, so that only the claim itself can know.
    rig.db.execute("update waybill.queue set paused_at = now()");
    step.open("a", "b");

    eventually(() -> assertThat(rig.amqp.consumerCount(rig.queue)).isZero());
    assertThat(rig.wire.frames(Kind.ACK)).flatMap(Frame::messageIds).containsExactly("a");
    assertThat(step.runs()).containsExactly("a");

    rig.db.execute("update waybill.queue set paused_at = null");
    rig.awaitState("b", "done");
  }

  @Test
  void routeCanBeStoppedStartedAndAddedWhileTheContextRuns() throws Exception {
    CamelContext context = rig.worker("", step.open("a", "b")).context();
    String late = rig.anotherQueue();

    context.getRouteController().stopRoute("user");
    rig.submit("a", "1");
    assertThat(rig.amqp.consumerCount(rig.queue)).isZero();
    context.getRouteController().startRoute("user");
    RouteBuilder.addRoutes(context, routes -> routes.from("waybill:" + late).process(step));
    rig.db.column("select waybill.submit(?, 'b', '1')", late);

    eventually(() -> assertThat(rig.count("done")).isEqualTo(2));
  }

  @Test
  void stoppedRouteIsTroubleButNotOneThatIsRemovedOrNeverStarted() throws Exception {
    String idle = rig.anotherQueue();
    Application worker =
        rig.start(
            routes -> {
              routes.from(rig.uri("")).routeId("user").process(step);
              routes.from("waybill:" + idle).autoStartup(false).process(step);
            });
    RouteController routes = worker.context().getRouteController();

    routes.stopRoute("user");
    assertThat(worker.node().troubles()).isEqualTo(Map.of(rig.queue, "its route user is stopped"));
    routes.startRoute("user");
    eventually(() -> assertThat(worker.node().troubles()).isEmpty());
    routes.stopRoute("user");
    assertThat(worker.node().troubles()).containsOnlyKeys(rig.queue);
    worker.context().removeRoute("user");
    assertThat(worker.node().troubles()).isEmpty();
  }

  @Test
  void missingStepIsTroubleUntilItComes() {
    Application worker = rig.start(routes -> routes.from(rig.uri("")).to("waybill-step:late"));
    rig.submit("a", "1");

    String why = "it is waiting for the step late";
    eventually(
        () ->
            assertThat(rig.db.column("select unnest(troubles) from waybill.worker"))
                .containsExactly(why));
    assertThat(worker.node().troubles()).isEqualTo(Map.of(rig.queue, why));

    Step late = job -> "here";
    worker.context().getRegistry().bind("late", late);
    rig.awaitState("a", "done");
    eventually(() -> assertThat(worker.node().troubles()).isEmpty());
  }

  @Test
  void existingClassicQueueIsRefusedByNameOrUsedWithDeclareFalse() throws Exception {
    rig.amqp.queueDeclare(rig.queue, true, false, false, Map.of());

    assertThat(startFailure(""))
        .contains(rig.queue, "already exists with another x-", "declare=false");

    rig.worker("declare=false", step.open("a"));
    rig.submit("a", "1");
    rig.awaitState("a", "done");
  }

  @Test
  void mistakeFailsTheStartInOneLineWithNoSecret() {
    assertThat(startFailure("concurency=2")).contains("has no option concurency", "concurrency");
    assertThat(startFailure("timeout=soon")).contains("timeout of waybill:" + rig.queue, "30s");
    assertThat(startFailure("concurrency=0")).contains("from 1 to");
    assertThat(startFailure("format=xml")).contains("json, text, bytes");
    assertThat(startFailure("onCommit=seda:x")).contains("direct:");
    assertThat(startFailure("onCommit=direct:missing")).contains("names no route");
    assertThat(startFailure("schema=missing.json")).contains("names no file");
    assertThat(startFailure("declare=false")).contains("has no queue");

    rig.set("waybill.amqp.url", rig.wire.url().replaceFirst(":[^:@]*@", ":hunter2@"));
    assertThat(startFailure("")).contains("refused the login").doesNotContain("hunter2");
    rig.set("waybill.db.url", rig.db.url().replaceFirst(":[^:@]*@", ":hunter2@"));
    assertThat(startFailure("")).contains("WAYBILL_DB_URL").doesNotContain("hunter2");
  }

  private String startFailure(String options) {
    Throwable failure = assertThatThrownBy(() -> rig.worker(options, step)).actual();
    return Texts.causes(failure).stream()
        .filter(cause -> cause instanceof BadInput || cause instanceof ServerFailure)
        .findFirst()
        .orElseThrow(() -> new AssertionError(failure))
        .getMessage();
  }

  private int prefetch(String queue) {
    Frame consume =
        rig.wire.awaitFrame(frame -> frame.is(Kind.CONSUME) && frame.queue().equals(queue));
    return rig.wire
        .frames(frame -> frame.is(Kind.QOS) && frame.channel() == consume.channel())
        .get(0)
        .as(AMQP.Basic.Qos.class)
        .getPrefetchCount();
  }
}

package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import io.waybill.job.JobState;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The eight cases of docs/boundaries.md, judged by what crossed the wire. */
class BoundaryIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @AfterEach
  void everySettlementWasIndividualAndNoneRequeued() {
    assertThat(rig.wire.frames(Kind.ACK)).noneMatch(Frame::multiple);
    assertThat(rig.wire.frames(Kind.NACK)).noneMatch(nack -> nack.multiple() || nack.requeue());
    assertThat(rig.wire.frames(Kind.PUBLISH))
        .allMatch(each -> each.mandatory() && each.persistent());
    assertThat(rig.wire.frames(Kind.CONSUME))
        .noneMatch(consume -> consume.as(AMQP.Basic.Consume.class).getNoAck());
  }

  @Test
  void confirmWithNoWorkerMeansQueuedNotDone() {
    rig.register("");

    assertThat(rig.submit("a", "{}").state()).isEqualTo(JobState.QUEUED);

    assertThat(rig.wire.frames(frame -> frame.is(Kind.CONFIRM, "a"))).hasSize(1);
    assertThat(rig.wire.frames(Kind.DELIVER)).isEmpty();
    assertThat(rig.job("a", "state")).isEqualTo("queued");
    assertThat(rig.job("a", "result")).isNull();
    assertThat(rig.receipts("a", "publish")).containsExactly("confirmed");
  }

  @Test
  void returnedThenConfirmedIsNeverQueuedAndGoesOutOnceARouteExists() throws Exception {
    rig.register("");
    rig.amqp.queueUnbind(rig.queue, "waybill", rig.queue);

    assertThat(rig.submit("a", "{}").state()).isEqualTo(JobState.PENDING);
    assertThat(rig.db.column("select observed || ' ' || detail from waybill.receipt"))
        .containsExactly("returned 312 NO_ROUTE");

    assertThat(rig.wire.frames(frame -> frame.messageIds().contains("a")))
        .extracting(Frame::kind)
        .containsExactly(Kind.PUBLISH, Kind.RETURN, Kind.CONFIRM);
    assertThat(rig.job("a", "state")).isEqualTo("pending");

    rig.worker("", step.open("a"));
    rig.awaitState("a", "done");
    eventually(
        () -> assertThat(rig.receipts("a", "publish")).containsExactly("returned", "confirmed"));
  }

  @Test
  void ackOfTheFirstJobLeavesTheSecondOutstanding() {
    runTwo();

    step.open("first");

    Frame ack = rig.wire.awaitFrame(frame -> frame.is(Kind.ACK));
    assertSettles(ack, delivery("first"));
    assertThat(ack.messageIds()).containsExactly("first");
    assertThat(rig.job("second", "state")).isEqualTo("running");
    assertThat(settlements()).containsExactly(ack);
    step.open("second");
  }

  @Test
  void ackOfTheLaterJobDoesNotCoverTheEarlierWhichSurvivesACrash() throws Exception {
    rig.set("waybill.grace", "1s");
    rig.register("");
    rig.submit("first", "{}");
    rig.submit("second", "{}");
    var crashing = rig.worker("", step);
    step.awaitRun("first", "second");

    step.open("second");
    Frame ack = rig.wire.awaitFrame(frame -> frame.is(Kind.ACK));
    assertSettles(ack, delivery("second"));
    assertThat(ack.tag()).isGreaterThan(delivery("first").tag());

    // To both servers this is a crash: the worker says nothing more to either.
    try (Fault broker = rig.wire.refuse();
        Fault database = rig.sql.refuse()) {
      eventually(() -> assertThat(rig.amqp.messageCount(rig.queue)).isEqualTo(1));
      crashing.close();
    }
    assertThat(rig.job("first", "state")).isEqualTo("running");

    rig.set("waybill.lapse", "2s").worker("", step.open("first"));
    rig.awaitState("first", "done");
    assertThat(step.runs()).containsExactlyInAnyOrder("first", "second", "first");
    assertThat(rig.events("first")).containsExactly("interrupted");
  }

  @Test
  void finishedWorkIsNotAckedUntilItsCommitIs() {
    rig.worker("", step.open("a"));

    try (Fault uncommitted = rig.sql.hold("convert_from(result")) {
      rig.submit("a", "{}");
      uncommitted.awaitHit();

      assertThat(step.runs()).containsExactly("a");
      assertThat(rig.job("a", "state")).isEqualTo("running");
      assertThat(settlements()).isEmpty();
    }

    assertSettles(rig.wire.awaitFrame(frame -> frame.is(Kind.ACK)), delivery("a"));
    assertThat(rig.job("a", "state")).isEqualTo("done");
  }

  @Test
  void oldTagSettlesNothingAfterItsChannelIsReplaced() throws Exception {
    rig.worker("", step);
    rig.submit("old", "{}");
    step.awaitRun("old");
    Frame oldDelivery = delivery("old");

    // Taken off the queue, so that the new channel's first tag names another job.
    try (Fault noConsumer = rig.wire.hold(frame -> frame.is(Kind.CONSUME))) {
      rig.wire.closeChannelOf(oldDelivery);
      eventually(() -> assertThat(rig.amqp.basicGet(rig.queue, true)).isNotNull());
    }
    rig.submit("new", "{}");
    step.awaitRun("new");
    assertThat(delivery("new").tag()).isEqualTo(oldDelivery.tag());

    step.open("old");
    rig.awaitState("old", "done");
    eventually(() -> assertThat(rig.receipts("old", "delivery")).containsExactly("not sent"));
    assertThat(settlements()).isEmpty();

    step.open("new");
    assertSettles(rig.wire.awaitFrame(frame -> frame.is(Kind.ACK)), delivery("new"));
  }

  @Test
  void jobPublishedAgainAfterALostConfirmRunsOnce() throws Exception {
    rig.register("");
    try (Fault lost = rig.wire.drop(frame -> frame.is(Kind.CONFIRM))) {
      Thread cutter =
          new Thread(
              () -> {
                lost.awaitHit();
                rig.wire.cut();
              });
      cutter.start();
      assertThat(rig.submit("a", "{}").state()).isEqualTo(JobState.PENDING);
      assertThat(rig.receipts("a", "publish")).containsExactly("unknown");
      cutter.join();
    }
    assertThat(rig.job("a", "state")).isEqualTo("pending");
    eventually(() -> assertThat(rig.submit("a", "{}").state()).isEqualTo(JobState.QUEUED));

    rig.worker("concurrency=1", step.open("a"));

    eventually(() -> assertThat(rig.wire.frames(frame -> frame.is(Kind.ACK, "a"))).hasSize(2));
    assertThat(rig.receipts("a", "publish")).containsExactly("unknown", "confirmed");
    assertThat(step.runs()).containsExactly("a");
  }

  @Test
  void finishedJobIsNotRunAgainWhenItsAckWasLost() {
    rig.worker("", step.open("a"));
    try (Fault lost = rig.wire.drop(frame -> frame.is(Kind.ACK))) {
      rig.submit("a", "{}");
      lost.awaitHit();
    }
    eventually(() -> assertThat(rig.receipts("a", "delivery")).containsExactly("ack sent"));

    rig.wire.cut();

    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(2));
    Frame again = rig.wire.frames(Kind.DELIVER).get(1);
    assertThat(again.as(AMQP.Basic.Deliver.class).getRedelivered()).isTrue();
    assertSettles(rig.wire.frames(Kind.ACK).get(1), again);
    assertThat(step.runs()).containsExactly("a");
  }

  @Test
  void messageThatNamesAnotherJobLeavesItUntouched() throws Exception {
    rig.worker("", step.open("impostor"));
    rig.submit("victim", "{\"n\": 1}");
    step.awaitRun("victim");
    String row =
        "select (j, p)::text from waybill.job j join waybill.progress p using (seq) where id = 'victim'";
    List<String> before = rig.db.column(row);

    Map<String, Object> headers =
        Map.of(
            "CamelWaybillJobId",
            "victim",
            "CamelSpringRabbitmqDeliveryTag",
            delivery("victim").tag(),
            "waybill-dispatch",
            1);
    rig.publish(
        new AMQP.BasicProperties.Builder()
            .messageId("impostor")
            .correlationId("victim")
            .headers(headers)
            .build(),
        "{\"id\": \"victim\", \"state\": \"done\"}".getBytes(UTF_8));
    rig.publish("victim", "{\"n\": 2}");

    rig.awaitState("impostor", "done");
    rig.wire.awaitFrame(frame -> frame.is(Kind.ACK, "impostor"));
    Frame nack = rig.wire.awaitFrame(frame -> frame.is(Kind.NACK));
    assertThat(nack.tag()).isEqualTo(3);
    assertThat(settlements()).noneMatch(frame -> frame.tag() == delivery("victim").tag());
    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(2));
    assertThat(rig.db.column(row)).isEqualTo(before);
    assertThat(
            rig.db.column(
                "select payload || to_jsonb(error) from waybill.jobs where state = 'dead'"))
        .singleElement()
        .asString()
        .contains("{\"n\": 2}", "other content");
    step.open("victim");
  }

  private void runTwo() {
    rig.worker("", step);
    rig.submit("first", "{}");
    rig.submit("second", "{}");
    step.awaitRun("first", "second");
  }

  private Frame delivery(String id) {
    return rig.wire.awaitFrame(frame -> frame.is(Kind.DELIVER, id));
  }

  /** Every ack and nack but those of the dead-letter route. */
  private List<Frame> settlements() {
    return rig.wire.frames(
        frame ->
            (frame.is(Kind.ACK) || frame.is(Kind.NACK))
                && !(rig.queue + ".dead").equals(frame.queue()));
  }

  private static void assertSettles(Frame settlement, Frame delivery) {
    assertThat(List.of(settlement.connection(), settlement.channel(), settlement.tag()))
        .isEqualTo(List.of(delivery.connection(), delivery.channel(), delivery.tag()));
  }
}

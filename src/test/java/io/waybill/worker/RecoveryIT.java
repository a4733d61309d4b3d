package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.submit.Submissions;
import io.waybill.maintenance.QueueAudit;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every unfinished state has a way out, and an outage costs no job anything. */
class RecoveryIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void resultIsKeptAndNothingSettledThroughADatabaseOutageLongerThanTheLapse() {
    var worker = rig.set("waybill.lapse", "2s").worker("", step);
    rig.submit("a", "1");
    step.awaitRun("a");

    try (Fault away = rig.sql.refuse()) {
      step.open("a");
      eventually(
          () ->
              assertThat(rig.db.column("select alive_until < now() from waybill.worker"))
                  .containsExactly("t"));
      assertThat(worker.node().ledger().outage().cause()).isPresent();
      assertThat(rig.wire.frames(frame -> frame.is(Kind.ACK) || frame.is(Kind.NACK))).isEmpty();
    }

    rig.wire.awaitFrame(frame -> frame.is(Kind.ACK, "a"));
    assertThat(rig.job("a", "concat(state, attempts, interruptions)")).isEqualTo("done10");
    assertThat(step.runs()).containsExactly("a");
    eventually(() -> assertThat(worker.node().ledger().outage().cause()).isEmpty());
  }

  @Test
  void outageEndsEvenIfTheRouteThatMetItWasStoppedMeanwhile() throws Exception {
    Application worker;
    try (Fault database = rig.sql.refuse();
        Fault broker = rig.wire.refuse()) {
      worker = rig.worker("", step.open("a"));
      eventually(() -> assertThat(worker.node().broker().outage().cause()).isPresent());
      worker.context().getRouteController().stopRoute("user");
    }
    worker.context().getRouteController().startRoute("user");
    rig.submit("a", "1");

    rig.awaitState("a", "done");
    eventually(() -> assertThat(worker.node().ledger().outage().cause()).isEmpty());
    eventually(() -> assertThat(worker.node().broker().outage().cause()).isEmpty());
  }

  @Test
  void claimAndCommitWhoseRepliesWereLostAreRepeatedSafely() {
    rig.worker("", step.open("a"));

    try (Fault claim = rig.sql.loseCommitReply("set state = 'running'");
        Fault commit = rig.sql.loseCommitReply("convert_from(result")) {
      rig.submit("a", "1");
      claim.awaitHit();
      commit.awaitHit();
    }

    rig.wire.awaitFrame(frame -> frame.is(Kind.ACK, "a"));
    assertThat(step.runs()).containsExactly("a");
    assertThat(rig.job("a", "attempts")).isEqualTo("1");
  }

  @Test
  void dataErrorFailsItsOwnJobAndNotItsNeighbours() {
    rig.worker("maxAttempts=1", step);
    rig.db.execute("alter table waybill.finished add check (result <> '\"result of bad\"')");
    List<String> ids = List.of("first", "before", "bad", "after");
    ids.forEach(id -> rig.submit(id, "1"));
    step.awaitRun(ids.toArray(String[]::new));

    try (Fault gathering = rig.sql.hold("convert_from(result")) {
      step.open("first");
      gathering.awaitHit();
      step.open("before", "bad", "after");
    }

    rig.awaitState("bad", "dead");
    eventually(() -> assertThat(rig.count("done")).isEqualTo(3));
  }

  @Test
  void purgedJobsAreDispatchedAgainAndABacklogIsNot() throws Exception {
    Node node = rig.set("waybill.auditInterval", "1h").worker("concurrency=1", step).node();
    var consumed = List.of(new QueueAudit.Consumed(rig.queue, 2, () -> 0));
    QueueAudit audit =
        new QueueAudit(
            node.ledger(), node.broker().topology(), node.relay(), Duration.ZERO, () -> consumed);
    String[] ids = {"running", "buffered", "c", "d", "e"};
    List.of(ids).forEach(id -> rig.submit(id, "1"));
    step.awaitRun("running");
    awaitReportOfWaiting(1);
    for (int i = 0; i < 3; i++) {
      audit.runOnce();
    }
    assertThat(ids).allSatisfy(id -> assertThat(rig.events(id)).isEmpty());

    assertThat(rig.amqp.queuePurge(rig.queue).getMessageCount()).isEqualTo(3);
    step.open(ids);
    rig.awaitState("buffered", "done");
    awaitReportOfWaiting(0);
    audit.runOnce();
    assertThat(rig.events("e")).as("after one count").isEmpty();
    audit.runOnce();

    eventually(() -> assertThat(rig.count("done")).isEqualTo(5));
    assertThat(step.runs()).containsExactlyInAnyOrder(ids);
    assertThat(rig.events("e")).containsExactly("lost");
  }

  @Test
  void purgedJobIsFoundBehindAPlainClientsBacklogThatNeverDrains() throws Exception {
    rig.register("");
    rig.submit("purged", "1");
    assertThat(rig.amqp.queuePurge(rig.queue).getMessageCount()).isOne();
    for (int i = 0; i < 10; i++) {
      rig.publish("plain" + i, "1");
    }
    AtomicBoolean found = new AtomicBoolean();

    rig.set("waybill.auditInterval", "300ms")
        .worker(
            "concurrency=1",
            exchange -> {
              if (Rig.jobId(exchange).equals("purged")) {
                found.set(true);
              } else if (!found.get()) {
                rig.publish(UUID.randomUUID().toString(), "1");
              }
            });

    rig.awaitState("purged", "done");
    assertThat(rig.events("purged")).containsExactly("lost");
  }

  @Test
  void deletedQueueAndBindingAreDeclaredAgain() throws Exception {
    rig.worker("", step.open("a", "b"));
    eventually(() -> assertThat(rig.wire.frames(Kind.CONSUME)).hasSize(2));

    rig.amqp.queueDelete(rig.queue);
    eventually(() -> assertThat(rig.wire.frames(Kind.CONSUME)).hasSize(3));
    rig.submit("a", "1");
    rig.awaitState("a", "done");

    rig.amqp.queueUnbind(rig.queue, "waybill", rig.queue);
    rig.submit("b", "1");
    rig.awaitState("b", "done");
  }

  @Test
  void deliveryThatWaitsTooLongForASlotIsMadePendingAndNacked() throws Exception {
    rig.set("waybill.maxWait", "300ms").worker("concurrency=1&prefetch=3", step);
    rig.submit("slow", "1");
    step.awaitRun("slow");

    rig.submit("ours", "1");
    rig.publish("stranger", "1");

    eventually(
        () ->
            assertThat(rig.wire.frames(Kind.NACK))
                .flatMap(Frame::messageIds)
                .contains("ours", "stranger"));
    step.open("slow", "ours", "stranger");
    eventually(() -> assertThat(rig.count("done")).isEqualTo(3));
    assertThat(rig.db.column("select attempts from waybill.jobs")).containsExactly("1", "1", "1");
    assertThat(rig.events("ours")).containsOnly("deferred");
  }

  @Test
  void jobWhosePublisherDiedGoesOutWhenItsLeaseLapses() {
    rig.register("");
    try (Ledger ledger = Ledger.at(rig.db.url())) {
      new Submissions(ledger)
          .store(
              rig.queue,
              List.of(new NewJob("a", new byte[] {'1'})),
              "test",
              Submissions.Start.LEASED,
              Submissions.Waiting.FREELY);
    }
    rig.db.execute("update waybill.lease set until = now() + interval '2s'");

    rig.worker("", step.open("a"));

    rig.awaitState("a", "done");
    assertThat(rig.wire.frames(Kind.PUBLISH))
        .singleElement()
        .satisfies(
            publish ->
                assertThat(publish.properties().getHeaders()).containsEntry("waybill-dispatch", 2));
  }

  private void awaitReportOfWaiting(int deliveries) {
    eventually(
        () ->
            assertThat(rig.db.number("select waiting[1] from waybill.worker"))
                .isEqualTo(deliveries));
  }
}

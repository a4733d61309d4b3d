package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import io.waybill.job.delivery.Accept;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.letters.Letters;
import io.waybill.ledger.letters.Letters.Filing;
import io.waybill.ledger.letters.Letters.Letter;
import io.waybill.support.Fault;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Expiry, and the filing of letters. */
class DeadLetterIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void queueTtlKillsWhatWaitedTooLongAndKeepsStrangersWhole() throws Exception {
    rig.register("ttl=100ms");
    rig.submit("ours", "1");
    rig.publish("stranger", "2");
    rig.publish("ours", "3");
    rig.publish(null, "4");
    rig.publish(null, "4");
    awaitLetters(5);

    rig.worker("ttl=100ms", step);

    eventually(() -> assertThat(rig.count("dead")).isEqualTo(5));
    assertThat(rig.job("ours", "payload::text || error"))
        .isEqualTo("1expired before a worker started it");
    assertThat(rig.job("stranger", "payload::text || error")).startsWith("2").endsWith("expired");
    assertThat(rig.db.column("select payload from waybill.jobs"))
        .containsExactlyInAnyOrder("1", "2", "3", "4", "4");
    assertThat(rig.db.column("select error from waybill.jobs where payload = '3'"))
        .singleElement()
        .asString()
        .contains("message 'ours'");
    assertThat(step.runs()).isEmpty();
  }

  @Test
  void expiredJobWhoseLetterIsNotYetFiledIsNotRevivedByAnotherQueuesWorker() {
    rig.register("ttl=100ms");
    rig.submit("a", "1");
    awaitLetters(1);
    String other = rig.anotherQueue();

    rig.set("waybill.auditInterval", "100ms")
        .start(routes -> routes.from("waybill:" + other).process(step));

    eventually(
        () ->
            assertThat(
                    rig.wire.frames(
                        frame ->
                            frame.method() instanceof AMQP.Queue.Declare count
                                && count.getPassive()))
                .hasSizeGreaterThan(10));
    assertThat(rig.wire.frames(Kind.PUBLISH)).hasSize(1);
  }

  @Test
  void jobsOwnTtlHoldsInTheQueueAndInThePrefetchBuffer() throws Exception {
    rig.register("");
    rig.submit(new NewJob("in-queue", "1".getBytes(UTF_8), null, null, Duration.ofSeconds(1)));
    awaitLetters(1);
    rig.worker("concurrency=1", step);
    rig.submit("blocker", "1");
    step.awaitRun("blocker");
    rig.submit(new NewJob("in-buffer", "1".getBytes(UTF_8), null, null, Duration.ofSeconds(1)));
    eventually(() -> assertThat(rig.job("in-buffer", "expires_at < now()")).isEqualTo("t"));

    step.open("blocker");

    rig.awaitState("in-queue", "dead");
    rig.awaitState("in-buffer", "dead");
    assertThat(rig.events("in-buffer")).containsExactly("expired");
    assertThat(step.runs()).containsExactly("blocker");
  }

  @Test
  void messageThatExpiresWhileItsJobRunsDoesNotKillTheJob() throws Exception {
    rig.worker("ttl=1s", step);
    rig.submit("a", "1");
    step.awaitRun("a");
    eventually(
        () -> assertThat(rig.job("a", "started_at < now() - interval '1.1s'")).isEqualTo("t"));

    rig.wire.cut();

    eventually(() -> assertThat(rig.receipts("a", "letter")).hasSize(1));
    assertThat(rig.job("a", "state")).isEqualTo("running");
    step.open("a");
    rig.awaitState("a", "done");
  }

  @Test
  void jobThatHitsTheDeliveryLimitUnstartedIsDispatchedAgainWithNoAttemptSpent() throws Exception {
    rig.register("");
    rig.submit("a", "1");
    eventually(
        () -> {
          for (GetResponse got; (got = rig.amqp.basicGet(rig.queue, false)) != null; ) {
            rig.amqp.basicReject(got.getEnvelope().getDeliveryTag(), true);
          }
          assertThat(rig.amqp.messageCount(rig.queue + ".dead")).isEqualTo(1);
        });

    rig.worker("", step.open("a"));

    rig.awaitState("a", "done");
    assertThat(rig.events("a")).containsExactly("redispatched");
    assertThat(rig.job("a", "attempts")).isEqualTo("1");
  }

  @Test
  void letterIsAckedOnlyOnceFiledAndAUsersOwnQueueGetsACopy() throws Exception {
    String copies = rig.anotherQueue();
    rig.worker("", exchange -> {});
    rig.amqp.queueDeclare(copies, true, false, false, Map.of());
    rig.amqp.queueBind(copies, "waybill.dlx", rig.queue);

    try (Fault unfiled = rig.sql.hold("d.effect")) {
      // Straight to the queue, with no routing key of Waybill's.
      rig.amqp.basicPublish("", rig.queue, null, "not json".getBytes(UTF_8));
      unfiled.awaitHit();
      assertThat(rig.wire.frames(Kind.ACK)).isEmpty();
    }

    assertThat(rig.wire.awaitFrame(frame -> frame.is(Kind.ACK)).queue())
        .isEqualTo(rig.queue + ".dead");
    assertThat(rig.amqp.messageCount(copies)).isEqualTo(1);
    assertThat(rig.count("dead")).isEqualTo(1);
  }

  @Test
  void strangersThatShareAnIdAreEachKeptOnceThoughTheirFilingIsRepeated() {
    Letters letters = new Letters(rig.worker("", step).node().ledger(), rig.queue);
    List<Letter> batch = List.of(expired("a", "1"), expired("a", "2"), expired(null, "3"));

    List<Long> jobs = letters.match(batch, Accept.ANY).stream().map(Filing::seq).toList();

    assertThat(jobs).doesNotHaveDuplicates();
    assertThat(letters.match(batch, Accept.ANY)).map(Filing::seq).isEqualTo(jobs);
    assertThat(rig.db.column("select payload from waybill.jobs where state = 'dead'"))
        .containsExactlyInAnyOrder("1", "2", "3");
  }

  private static Letter expired(String id, String body) {
    return new Letter(new Envelope(id, body.getBytes(UTF_8), 0, null), "expired");
  }

  private void awaitLetters(int count) {
    eventually(() -> assertThat(rig.amqp.messageCount(rig.queue + ".dead")).isEqualTo(count));
  }
}

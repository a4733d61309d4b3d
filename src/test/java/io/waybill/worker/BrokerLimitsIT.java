package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.job.submit.NewJob;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Limits that the broker's operator has set, on a broker of this test's own. */
class BrokerLimitsIT {
  private static final int MIB = 1024 * 1024;
  private static Servers own;

  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @BeforeAll
  static void startBroker() {
    own = Servers.up();
  }

  @AfterAll
  static void stopBroker() {
    own.down();
  }

  @BeforeEach
  void useIt() {
    rig.set("waybill.amqp.url", own.amqpUrl());
  }

  @Test
  void jobTooLargeForTheBrokerIsDeadWithItsReasonAndItsNeighboursRun() {
    limitMessagesTo(MIB);
    rig.register("");
    rig.db.column(
        "select waybill.submit(?, 'job' || n, to_jsonb(repeat('x', case when n in (5, 9) then ? else 1 end)))"
            + " from generate_series(1, 20) n",
        rig.queue,
        2 * MIB);

    var worker = rig.worker("", exchange -> exchange.getMessage().setBody("ran"));

    eventually(() -> assertThat(rig.count("done")).isEqualTo(18));
    eventually(() -> assertThat(rig.count("dead")).isEqualTo(2));
    assertThat(rig.job("job5", "error")).contains("larger than", "1048576", "max_message_size");

    worker.close();
    limitMessagesTo(16 * MIB);
    assertThat(new Cli(own.amqpUrl(), rig.db.url()).run("replay", rig.queue, "--dead").code())
        .isZero();
    rig.worker("", exchange -> exchange.getMessage().setBody("ran"));
    eventually(() -> assertThat(rig.count("done")).isEqualTo(20));
  }

  @Test
  void jobThatOnlyAPolicyExpiredIsDispatchedAgain() {
    own.rabbitmqctl("set_policy", "short", "^" + rig.queue + "$", "{\"message-ttl\":300}");
    rig.worker("concurrency=1&prefetch=1", step);
    rig.submit("blocker", "1");
    step.awaitRun("blocker");

    rig.submit("no-ttl", "1");
    rig.submit(new NewJob("long-ttl", "1".getBytes(UTF_8), null, null, Duration.ofHours(1)));

    eventually(() -> assertThat(rig.events("long-ttl")).isNotEmpty());
    assertThat(rig.count("dead")).isZero();
    step.open("blocker", "no-ttl", "long-ttl");
    eventually(() -> assertThat(rig.count("done")).isEqualTo(3));
  }

  /** For channels opened from now on. RabbitMQ's versions read it from one place or the other. */
  private static void limitMessagesTo(int bytes) {
    own.rabbitmqctl(
        "eval",
        "application:set_env(rabbit, max_message_size, %1$d), persistent_term:put(max_message_size, %1$d)."
            .formatted(bytes));
  }
}

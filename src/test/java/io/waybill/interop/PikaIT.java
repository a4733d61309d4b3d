package io.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import io.waybill.support.AmqpProxy;
import io.waybill.support.Child;
import io.waybill.support.Database;
import io.waybill.support.Frame;
import io.waybill.support.Jar;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A publisher that is not Java: Python's pika, from Debian's {@code python3-pika}. */
class PikaIT {
  static final String RESOURCES = "src/test/resources/io/waybill/interop";

  @Test
  void everyMessageFromPythonEndsDoneOrDeadWithItsBytes() throws Exception {
    Servers servers = Servers.shared();
    String queue = Servers.uniqueName("pika");
    try (Database database = servers.freshDatabase();
        var proxy = new AmqpProxy(servers.amqpUrl());
        Child worker =
            new Jar(proxy.url(), database.url())
                .withEnv("ECHO_QUEUE", queue)
                .start("run", "--routes", RESOURCES)) {
      proxy.awaitFrame(frame -> frame.is(Frame.Kind.CONSUME) && frame.queue().equals(queue));

      Child.run(
              List.of("/usr/bin/python3", RESOURCES + "/publish.py", queue),
              Map.of("AMQP_URL", servers.amqpUrl()))
          .orFail();

      Patience.until("nine settlements", () -> proxy.frames(f -> settles(f, queue)).size() == 9);
      assertThat(database.column("SELECT result #>> '{}' FROM waybill.jobs WHERE state = 'done'"))
          .containsExactlyInAnyOrder(
              "grüß dich", "nameless", "encoding", "reply", "headers", "last");
      assertThat(
              database.column(
                  "SELECT id || ' ' || encode(payload_bytes, 'hex') FROM waybill.jobs"
                      + " WHERE state = 'dead' AND error <> ''"))
          .containsExactlyInAnyOrder("binary fffefd00", "empty ");
      assertThat(database.number("SELECT max(attempts) FROM waybill.jobs")).isOne();
      assertThat(proxy.frames(frame -> settles(frame, queue))).noneMatch(Frame::multiple);
      assertThat(proxy.frames(Frame.Kind.PUBLISH)).as("replies to reply_to").isEmpty();
      assertThat(proxy.frames(Frame.Kind.CHANNEL_CLOSE))
          .noneMatch(frame -> frame.direction() == Frame.Direction.TO_CLIENT);
      assertThat(worker.alive()).isTrue();
    } finally {
      try (Connection connection = servers.amqp()) {
        connection.createChannel().queueDelete(queue);
        connection.createChannel().queueDelete(queue + ".dead");
      }
    }
  }

  private static boolean settles(Frame frame, String queue) {
    return (frame.is(Frame.Kind.ACK) || frame.is(Frame.Kind.NACK)) && frame.queue().equals(queue);
  }
}

package io.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Child;
import io.waybill.support.Frame;
import io.waybill.support.Jar;
import io.waybill.support.Patience;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A publisher that is not Java: Python's pika, from Debian's {@code python3-pika}. */
class PikaIT {
  static final String RESOURCES = "src/test/resources/io/waybill/interop";

  @RegisterExtension final Rig rig = Rig.withNoLedger();

  @Test
  void everyMessageFromPythonEndsDoneOrDeadWithItsBytes() {
    try (Child worker =
        new Jar(rig.wire.url(), rig.db.url())
            .withEnv("ECHO_QUEUE", rig.queue)
            .start("run", "--routes", RESOURCES)) {
      rig.wire.awaitFrame(frame -> frame.is(Frame.Kind.CONSUME) && frame.queue().equals(rig.queue));

      Child.run(
              List.of("/usr/bin/python3", RESOURCES + "/publish.py", rig.queue),
              Map.of("AMQP_URL", Servers.shared().amqpUrl()))
          .orFail();

      Patience.until("all settlements", () -> rig.wire.frames(this::settles).size() == 12);
      assertThat(rig.db.column("SELECT result #>> '{}' FROM waybill.jobs WHERE state = 'done'"))
          .containsExactlyInAnyOrder(
              "grüß dich", "nameless", "encoding", "reply", "headers", "text", "last");
      assertThat(
              rig.db.column(
                  "SELECT id || ' ' || encode(payload_bytes, 'hex') FROM waybill.jobs"
                      + " WHERE state = 'dead' AND error NOT LIKE '%message_id%'"))
          .containsExactlyInAnyOrder("binary fffefd00", "empty ");
      assertThat(
              rig.db.column(
                  "SELECT payload ->> 'say' FROM waybill.jobs"
                      + " WHERE state = 'dead' AND error LIKE '%message_id%broken character%'"))
          .as("the messages whose ids are not UTF-8")
          .containsExactlyInAnyOrder("one", "two");
      assertThat(rig.db.number("SELECT max(attempts) FROM waybill.jobs")).isOne();
      assertThat(rig.wire.frames(this::settles)).noneMatch(Frame::multiple);
      assertThat(rig.wire.frames(Frame.Kind.PUBLISH)).as("replies to reply_to").isEmpty();
      assertThat(rig.wire.frames(Frame.Kind.CHANNEL_CLOSE))
          .noneMatch(frame -> frame.direction() == Frame.Direction.TO_CLIENT);
      assertThat(worker.alive()).isTrue();
    }
  }

  private boolean settles(Frame frame) {
    return (frame.is(Frame.Kind.ACK) || frame.is(Frame.Kind.NACK))
        && frame.queue().equals(rig.queue);
  }
}

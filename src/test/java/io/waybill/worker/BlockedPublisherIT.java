package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker that restarts during an alarm never says that the alarm is over. */
class BlockedPublisherIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void blockEndsWithTheConnectionThatWasBlocked() throws Exception {
    rig.amqp.queueDeclare(rig.queue, true, false, false, Map.of());
    ProducerTemplate template = rig.start(routes -> {}).context().createProducerTemplate();
    assertThat(failureOfPublish(template)).isNull();

    rig.wire.blockConnectionOf(rig.wire.frames(Kind.PUBLISH).get(0), "low on memory");
    Rig.eventually(
        () ->
            assertThat(failureOfPublish(template))
                .hasMessageContainingAll("unknown", "low on memory"));

    rig.wire.cut();
    Rig.eventually(() -> assertThat(failureOfPublish(template)).isNull());
  }

  private @Nullable Exception failureOfPublish(ProducerTemplate template) {
    return template
        .send(
            "waybill-publish:default?routingKey=" + rig.queue,
            exchange -> exchange.getMessage().setBody("1"))
        .getException();
  }
}

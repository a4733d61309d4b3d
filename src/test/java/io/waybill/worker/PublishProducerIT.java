package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import io.waybill.api.PublishFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.support.Fault;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code to("waybill-publish:")}. */
class PublishProducerIT {
  @RegisterExtension final Rig rig = new Rig();
  private ProducerTemplate template;

  @Test
  void publishSucceedsOnlyWhenConfirmedAndRoutedAndNamesTheOtherOutcomes() throws Exception {
    rig.amqp.queueDeclare(
        rig.queue, true, false, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    rig.amqp.queueBind(rig.queue, "amq.direct", rig.queue);
    String uri = "waybill-publish:amq.direct?routingKey=" + rig.queue;
    rig.set("waybill.db.url", "");
    start(routes -> routes.from("direct:events").to(uri));

    Map<String, Object> headers =
        Map.of("Authorization", "secret", WaybillHeaders.HEADERS, Map.of("k", Map.of("n", 1)));
    assertThat(send("direct:events", Map.of("n", 1), headers).getException()).isNull();
    assertThat(outcome(send(uri, "full", Map.of()))).isEqualTo("nacked");
    assertThat(outcome(send(uri + "-not", "1", Map.of()))).isEqualTo("returned");
    assertThat(send("waybill-publish:" + rig.queue, "1", Map.of()).getException())
        .hasMessageContainingAll("unknown", "no exchange");

    GetResponse message = rig.amqp.basicGet(rig.queue, true);
    assertThat(new String(message.getBody(), UTF_8)).isEqualTo("{\"n\":1}");
    assertThat(message.getProps().getHeaders()).containsKey("k").doesNotContainKey("Authorization");
    assertThat(message.getProps().getReplyTo()).isNull();

    try (Fault lost = rig.wire.drop(frame -> frame.is(Kind.CONFIRM))) {
      CompletableFuture<Exchange> sent =
          CompletableFuture.supplyAsync(() -> send(uri, "1", Map.of()));
      lost.awaitHit();
      rig.wire.cut();
      assertThat(outcome(sent.get())).isEqualTo("unknown");
    }
  }

  @Test
  void publishThatFailsInTheClientShiftsNoLaterConfirm() throws Exception {
    rig.amqp.queueDeclare(rig.queue, true, false, false, Map.of());
    String uri = "waybill-publish:default?routingKey=" + rig.queue;
    start(routes -> {});

    Map<String, Object> unsendable = Map.of("table", Map.of("k".repeat(300), 1));
    assertThat(send(uri, "bad", Map.of(WaybillHeaders.HEADERS, unsendable)).getException())
        .isNotNull();

    assertThat(outcome(send(uri + "-not", "lost", Map.of()))).isEqualTo("returned");
    assertThat(send(uri, "good", Map.of()).getException()).isNull();
    assertThat(rig.amqp.messageCount(rig.queue)).isEqualTo(1);
  }

  /** A broker that restarts during an alarm never says that the alarm is over. */
  @Test
  void blockEndsWithTheConnectionThatWasBlocked() throws Exception {
    rig.amqp.queueDeclare(rig.queue, true, false, false, Map.of());
    String uri = "waybill-publish:default?routingKey=" + rig.queue;
    start(routes -> {});
    assertThat(send(uri, "1", Map.of()).getException()).isNull();

    rig.wire.blockConnectionOf(rig.wire.frames(Kind.PUBLISH).get(0), "low on memory");
    eventually(
        () ->
            assertThat(send(uri, "1", Map.of()).getException())
                .hasMessageContainingAll("unknown", "low on memory"));

    rig.wire.cut();
    eventually(() -> assertThat(send(uri, "1", Map.of()).getException()).isNull());
  }

  private void start(LambdaRouteBuilder routes) {
    template = rig.start(routes).context().createProducerTemplate();
  }

  private Exchange send(String uri, Object body, Map<String, Object> headers) {
    return template.send(
        uri,
        ExchangePattern.InOut,
        exchange -> {
          exchange.getMessage().setBody(body);
          exchange.getMessage().getHeaders().putAll(headers);
        });
  }

  private static String outcome(Exchange published) {
    return published.getException(PublishFailure.class).outcome();
  }
}

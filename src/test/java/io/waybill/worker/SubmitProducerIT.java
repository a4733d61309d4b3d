package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import io.waybill.support.Fault;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code to("waybill:")}. */
class SubmitProducerIT {
  @RegisterExtension final Rig rig = new Rig();
  private ProducerTemplate template;

  @Test
  void sameIdAddsNothingWithTheSameContentAndIsRefusedWithOther() {
    rig.register("");
    start(routes -> routes.from("direct:submit").to(rig.uri("")));

    assertThat(state(send("direct:submit", Map.of("n", 1), Map.of(WaybillHeaders.SUBMIT_ID, "a"))))
        .isEqualTo("queued");
    assertThat(state(submit("a", " {\"n\": 1.0}"))).isEqualTo("queued");
    assertThat(submit("a", Map.of("n", 2)).getException()).hasMessageContaining("other content");

    assertThat(rig.db.column("select payload from waybill.jobs")).containsExactly("{\"n\": 1}");
    assertThat(rig.wire.frames(Kind.PUBLISH)).hasSize(1);
  }

  @Test
  void longSplitLeavesItsLaterJobsToTheRelayOfAnyWorker() {
    rig.register("");
    List<Object> states = new ArrayList<>();
    start(
        routes ->
            routes
                .from("direct:many")
                .split(routes.body())
                .to(rig.uri(""))
                .process(exchange -> states.add(state(exchange))));

    template.sendBody("direct:many", IntStream.range(0, 103).boxed().toList());

    assertThat(states.subList(0, 100)).containsOnly("queued");
    assertThat(states.subList(100, 103)).containsOnly("pending");
    rig.worker("", exchange -> {});
    Rig.eventually(() -> assertThat(rig.count("done")).isEqualTo(103));
  }

  @Test
  void badSubmitIsRefusedWithItsCauseAndStoresNothing() {
    rig.register("");
    start(routes -> {});

    assertThat(submit("a", "plain words").getException()).hasMessageContaining("not JSON");
    assertThat(submit("é".repeat(128), "1").getException()).hasMessageContaining("limit is 255");
    assertThat(submit("a", "[".repeat(201) + "]".repeat(201)).getException())
        .hasMessageContaining("depth");
    assertThat(submit("a", List.of("x".repeat(16 << 20))).getException())
        .hasMessageContaining("16 MiB");
    assertThat(send("waybill:mistyped", "1", Map.of()).getException())
        .hasMessageContaining("unknown queue 'mistyped' (known: " + rig.queue + ")");

    assertThat(rig.db.number("select count(*) from waybill.jobs")).isZero();
  }

  @Test
  void retryOfAJobAddsNoneOfTheJobsThatItSubmittedWithoutIds() {
    String parts = rig.anotherQueue();
    start(
        routes -> {
          routes
              .from(rig.uri("backoff=10ms"))
              .split(routes.body())
              .setBody(routes.simple("[${body}]"))
              .to("waybill:" + parts)
              .end()
              .validate(routes.header(WaybillHeaders.ATTEMPT).isGreaterThan(1));
          routes.from("waybill:" + parts).process(exchange -> {});
        });

    rig.submit("a", "[1, 1, 2]");
    rig.submit("b", "[1]");
    rig.awaitState("a", "done");
    rig.awaitState("b", "done");

    assertThat(rig.job("a", "attempts")).isEqualTo("2");
    assertThat(rig.db.number("select count(*) from waybill.jobs where queue = ?", parts))
        .isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct:flaky", "waybill-checkpoint:direct:flaky"})
  void routeThatCamelRedeliversAndARetryOfItsJobAddEachJobOnce(String flaky) {
    String parts = rig.anotherQueue();
    AtomicInteger tries = new AtomicInteger();
    start(
        routes -> {
          routes.errorHandler(
              routes.defaultErrorHandler().maximumRedeliveries(1).redeliveryDelay(0));
          routes
              .from(rig.uri("backoff=10ms"))
              .loop(3)
              .to(flaky)
              .end()
              .validate(routes.header(WaybillHeaders.ATTEMPT).isGreaterThan(1));
          routes
              .from("direct:flaky")
              .errorHandler(routes.noErrorHandler())
              .to("waybill:" + parts)
              .validate(exchange -> tries.incrementAndGet() != 2);
          routes.from("waybill:" + parts).process(exchange -> {});
        });

    rig.submit("a", "[1]");
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "attempts")).isEqualTo("2");
    assertThat(rig.db.number("select count(*) from waybill.jobs where queue = ?", parts))
        .isEqualTo(3);
  }

  @Test
  void submitThatFailedKeepsItsIdForItsNextTry() {
    String parts = rig.anotherQueue();
    start(
        routes -> {
          routes
              .from(rig.uri("backoff=10ms"))
              .filter(routes.header(WaybillHeaders.ATTEMPT).isEqualTo(1))
              .setHeader(WaybillHeaders.SUBMIT_TTL, routes.constant("soon"))
              .end()
              .to("direct:twice")
              .validate(routes.header(WaybillHeaders.ATTEMPT).isGreaterThan(1));
          routes
              .from("direct:twice")
              .doTry()
              .to("waybill:" + parts)
              .doCatch(Exception.class)
              .removeHeader(WaybillHeaders.SUBMIT_TTL)
              .to("waybill:" + parts);
          routes.from("waybill:" + parts).process(exchange -> {});
        });

    rig.submit("a", "[1]");
    rig.awaitState("a", "done");

    assertThat(rig.db.number("select count(*) from waybill.jobs where queue = ?", parts)).isOne();
  }

  @Test
  void equalSubmitsStayApartWhenTheRouteGoesOnAfterTheirFailures() {
    String parts = rig.anotherQueue();
    start(
        routes -> {
          routes
              .onException(Exception.class)
              .maximumRedeliveries(1)
              .redeliveryDelay(0)
              .continued(true);
          routes.from(rig.uri("")).loop(2).to("direct:fails");
          routes
              .from("direct:fails")
              .errorHandler(routes.noErrorHandler())
              .to("waybill:" + parts)
              .throwException(new IllegalStateException("no"));
          routes.from("waybill:" + parts).process(exchange -> {});
        });

    rig.submit("a", "[1]");
    rig.awaitState("a", "done");

    assertThat(rig.db.number("select count(*) from waybill.jobs where queue = ?", parts))
        .isEqualTo(2);
  }

  @Test
  void payloadOfExactlySixteenMebibytesRuns() {
    start(
        routes ->
            routes
                .from(rig.uri("format=bytes"))
                .setBody(exchange -> exchange.getMessage().getBody(byte[].class).length));

    assertThat(submit("a", new byte[16 << 20]).getException()).isNull();

    rig.awaitState("a", "done");
    assertThat(rig.job("a", "result")).isEqualTo("16777216");
  }

  @Test
  void submitSucceedsWhileTheBrokerIsAwayAndTheJobGoesOutLater() {
    start(routes -> routes.from(rig.uri("")).process(exchange -> {}));

    try (Fault away = rig.wire.refuse()) {
      assertThat(state(submit("a", "1"))).isEqualTo("pending");
    }

    rig.awaitState("a", "done");
  }

  @Test
  void scheduledJobWaitsForItsTimeAndKeepsItsHeaders() {
    start(routes -> routes.from(rig.uri("")).setBody(routes.header(WaybillHeaders.HEADERS)));
    Instant at = Instant.now().plusMillis(1500);

    send(
        rig.uri(""),
        "1",
        Map.of(
            WaybillHeaders.SUBMIT_ID,
            "a",
            WaybillHeaders.SUBMIT_AT,
            at,
            WaybillHeaders.HEADERS,
            Map.of("tenant", "t"),
            "Authorization",
            "secret"));

    rig.awaitState("a", "done");
    assertThat(rig.wire.frames(Kind.PUBLISH).get(0).at()).isAfter(at.minusMillis(1));
    assertThat(rig.job("a", "result_text")).isEqualTo("{\"tenant\":\"t\"}");
  }

  @Test
  void filesInAFolderBecomeJobsFromTheFirstMoment(@TempDir Path inbox) throws IOException {
    Files.writeString(inbox.resolve("one.txt"), "größer");

    start(
        routes -> {
          routes.from("file:" + inbox + "?initialDelay=0").to(rig.uri(""));
          routes.from(rig.uri("format=text")).setBody(routes.simple("${body.length()}"));
        });

    eventually(
        () -> assertThat(rig.db.column("select result from waybill.jobs")).containsExactly("6"));
  }

  private void start(LambdaRouteBuilder routes) {
    template = rig.start(routes).context().createProducerTemplate();
  }

  private Exchange submit(String id, Object body) {
    return send(rig.uri(""), body, Map.of(WaybillHeaders.SUBMIT_ID, id));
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

  private static Object state(Exchange submitted) {
    assertThat(submitted.getException()).isNull();
    return submitted.getMessage().getHeader(WaybillHeaders.SUBMITTED_STATE);
  }
}

package io.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.support.StubService;
import io.waybill.support.StubService.Answer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.Builder;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.Test;

/** Which steps a later attempt reuses, and what {@code waybill-checkpoint:} lets through. */
class CheckpointTest extends CostlyRoutes {
  private static final String CHARGE = "waybill-checkpoint:direct:charge";

  private final List<String> callIds = new CopyOnWriteArrayList<>();

  public record Receipt(String id, double amount) {}

  @Test
  void equalRequestsGetTheirOwnRepliesInSplitsLoopsAndParallelBranches() throws Exception {
    TestQueue queue =
        start(
            routes ->
                routes
                    .from("waybill:work")
                    .split(routes.body(), groupedBody())
                    .parallelProcessing()
                    .to(MODEL)
                    .end()
                    .split(routes.body(), groupedBody())
                    .loop(2)
                    .to(MODEL)
                    .end()
                    .end()
                    .process(failsAtFirst()));

    Outcome second = twice(queue, List.of("a", "a", "b", "a"));

    assertThat(second.result())
        .asInstanceOf(LIST)
        .containsExactlyInAnyOrder("a111", "a211", "a311", "b111");
    assertThat(asked).hasSize(12);
    assertThat(second.reused()).hasSize(12).containsOnly("model m");
    queue.deliver("b", List.of("b"));
    assertThat(asked).as("another job's calls are its own").hasSize(15);
  }

  @Test
  void failedCallGivesItsCountBackSoThatItsNextTryIsTheSameCall() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes.onException(IOException.class).maximumRedeliveries(1).redeliveryDelay(0);
              routes.from("waybill:work").to(CHARGE).to(CHARGE).process(failsAtFirst());
              routes
                  .from("direct:charge")
                  .errorHandler(routes.noErrorHandler())
                  .process(this::noteCallId)
                  .filter(exchange -> callIds.size() == 1)
                  .throwException(new IOException("reset"));
            });

    assertThat(twice(queue, "5").reused()).containsExactly("direct:charge", "direct:charge");
    assertThat(callIds).hasSize(3);
    assertThat(callIds.get(1)).isEqualTo(callIds.get(0)).isNotEqualTo(callIds.get(2));
  }

  @Test
  void stepWithItsCheckpointsOffRunsAgainUnderTheSameCallId() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .to(CHARGE + "?checkpoint=false&block=false")
                  .to(MODEL + "?checkpoint=false")
                  .process(failsAtFirst());
              routes.from("direct:charge").process(this::noteCallId);
            });

    Outcome second = twice(queue, "\"a\"");

    assertThat(second.result()).isEqualTo("a2");
    assertThat(second.reused()).isEmpty();
    assertThat(callIds).containsExactly(callIds.get(0), callIds.get(0));
  }

  @Test
  void replayKeepsCheckpointsAndAFreshOneMakesNewCalls() throws Exception {
    context
        .getEndpoint("mock:waybill-http:http://ocr.test/read", MockEndpoint.class)
        .returnReplyBody(Builder.constant("page"));
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .to(CHARGE, "waybill-http:http://ocr.test/read?lang=en", MODEL)
                  .throwException(new PermanentFailure());
              routes.from("direct:charge").process(this::noteCallId);
            });
    queue.deliver("a", Map.of("n", 1));

    assertThat(queue.replay("a").reused())
        .containsExactly("direct:charge", "service http://ocr.test", "model m");
    assertThat(queue.replayFresh("a").reused()).isEmpty();
    assertThat(queue.replay("a").reused()).hasSize(3);
    assertThat(asked).containsExactly("page", "page");
    // Services keep these, so a change of the recipe would have them do old work again.
    assertThat(callIds)
        .hasSize(2)
        .doesNotHaveDuplicates()
        .first()
        .isEqualTo("61b7d221-c439-8cb5-8aa7-b591b80cebbf");
  }

  @Test
  void endpointGetsOnlyTheBodyAndTheJobAndGivesBackOnlyItsBody() throws Exception {
    MockEndpoint inside = context.getEndpoint("mock:inside", MockEndpoint.class);
    MockEndpoint after = context.getEndpoint("mock:after", MockEndpoint.class);
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .setHeader("outer", routes.constant(1))
                  .setVariable("outer", routes.constant(1))
                  .to(CHARGE)
                  .to(after);
              routes.from("direct:charge").to(inside).setHeader("inner", routes.constant(2)).stop();
            });

    queue.deliver("a", "5", Map.of("user", "ada"));

    Exchange got = inside.getExchanges().get(0);
    assertThat(got.getMessage().getBody()).isEqualTo(5);
    assertThatThrownBy(() -> got.getVariable("outer")).hasMessageContaining("gets only the body");
    assertThat(got.getMessage().getHeaders())
        .hasSize(5)
        .containsKey(WaybillHeaders.CALL_ID)
        .containsEntry(WaybillHeaders.JOB_ID, "a")
        .containsEntry(WaybillHeaders.QUEUE, "work")
        .containsEntry(WaybillHeaders.ATTEMPT, 1)
        .containsEntry(WaybillHeaders.HEADERS, Map.of("user", "ada"));
    assertThat(after.getExchanges().get(0).getMessage().getHeaders())
        .containsKey("outer")
        .doesNotContainKeys("inner", WaybillHeaders.CALL_ID);
  }

  @Test
  void outputHasTheSameFormOnTheFirstRunAsOnLaterOnes() throws Exception {
    byte[] binary = {(byte) 0xFF, 0, 1};
    List<Object> bodies = new ArrayList<>();
    Processor note = exchange -> bodies.add(exchange.getMessage().getBody());
    Function<Object, Receipt> till = body -> new Receipt("r", 0.5);
    context.getRegistry().bind("till", till);
    try (StubService web = new StubService()) {
      web.answer(
          request ->
              request.uri().startsWith("/logo")
                  ? Answer.of(200, "\u00FF\0\1")
                  : Answer.of(200, "caf\u00E9")
                      .with("Content-Type", "text/plain; charset=ISO-8859-1"));
      TestQueue queue =
          start(
              routes -> {
                routes
                    .from("waybill:work")
                    .setBody(exchange -> new ByteArrayInputStream("asked".getBytes(UTF_8)))
                    .to("waybill-checkpoint:" + web.origin() + "/text?httpMethod=PUT&q=a%20b")
                    .process(note)
                    .to("waybill-checkpoint:" + web.origin() + "/logo")
                    .process(note)
                    .to("waybill-checkpoint:bean:till?method=apply")
                    .process(note)
                    .to("waybill-checkpoint:direct:bytes")
                    .process(note)
                    .to("waybill-checkpoint:direct:nothing")
                    .process(note)
                    .process(failsAtFirst());
                routes.from("direct:bytes").setBody(exchange -> "{}".getBytes(UTF_8));
                routes.from("direct:nothing").setBody(exchange -> null);
              });

      assertThat(twice(queue, "1").reused())
          .containsExactly(
              web.origin(), web.origin(), "bean:till", "direct:bytes", "direct:nothing");
      assertThat(web.seen()).hasSize(2);
      assertThat(web.seen().get(0).body()).isEqualTo("asked");
      assertThat(web.seen().get(0).uri()).matches("/text\\?q=a(\\+|%20)b");
    }
    Object[] forms = {
      "café", binary, Map.of("id", "r", "amount", new BigDecimal("0.5")), "{}", null
    };
    assertThat(bodies.subList(0, 5)).containsExactly(forms);
    assertThat(bodies.subList(5, 10)).containsExactly(forms);
  }

  @Test
  void outputThatCannotBeKeptEndsTheJobAtOnce() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes.from("waybill:work").to(CHARGE);
              routes.from("direct:charge").setBody(exchange -> "x".repeat(Limits.MAX_BYTES));
            });

    Outcome outcome = queue.deliver("a", "1");

    assertThat(outcome.state()).isEqualTo(JobState.DEAD);
    assertThat(outcome.error()).contains("output of direct:charge", "16 MiB");
  }

  @Test
  void stepInsideAReusedOneLendsItsReplyToNoEqualStep() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .split(routes.body())
                  .to("waybill-checkpoint:direct:order");
              routes
                  .from("direct:order")
                  .filter(routes.body().isEqualTo("second"))
                  .process(failsAtFirst())
                  .end()
                  .setBody(routes.constant("the same fee"))
                  .to(CHARGE);
              routes.from("direct:charge").process(this::noteCallId);
            });

    assertThat(twice(queue, List.of("first", "second")).reused()).containsExactly("direct:order");
    assertThat(callIds).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void everyOptionButAPasswordTellsStepsApart() throws Exception {
    try (StubService web = new StubService()) {
      String step = "waybill-checkpoint:" + web.origin() + "/?throwExceptionOnFailure=true&";
      TestQueue queue =
          start(
              routes ->
                  routes
                      .from("waybill:work")
                      .toD(step + "authPassword=RAW(a&${header.CamelWaybillAttempt})")
                      .toD(step + "user=${header.CamelWaybillAttempt}")
                      .process(failsAtFirst()));

      assertThat(twice(queue, "\"x\"").reused()).hasSize(1);
      assertThat(web.seen())
          .extracting(StubService.Seen::uri)
          .containsExactly("/", "/?user=1", "/?user=2");
    }
  }

  @Test
  void mistakeInAStepFailsTheStart() {
    Map.of(
            "waybill-checkpoint:charge", "takes an endpoint",
            "waybill-checkpoint:direct:a?checkpoint=no", "write true or false",
            "waybill-checkpoint:direct:a?blok=true", "blok",
            "waybill-http:ocr.test/read", "must look like",
            "waybill-http:http://ada:secret@ocr.test", "no user or password")
        .forEach(
            (uri, why) ->
                assertThatThrownBy(() -> context.getEndpoint(uri).createProducer())
                    .hasMessageContaining(why));
  }

  private void noteCallId(Exchange exchange) {
    callIds.add(exchange.getMessage().getHeader(WaybillHeaders.CALL_ID, String.class));
  }
}

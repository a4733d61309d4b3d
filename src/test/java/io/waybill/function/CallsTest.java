package io.waybill.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.waybill.api.CallOptions;
import io.waybill.api.WaybillHeaders;
import io.waybill.testkit.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;

/** A function's models, maps and submits in the test kit. */
class CallsTest extends FunctionKit {
  enum Mood {
    GOOD,
    BAD
  }

  record Verdict(
      @JsonPropertyDescription("Why") String reason, Mood mood, Optional<Integer> stars) {}

  @Test
  void betaCannotAddAnotherHeader() {
    CallOptions two = CallOptions.DEFAULT.beta("b\r\nx-api-key: k");

    assertDead(run((job, input) -> job.model("m", "Hi", two)), "beta takes the names");
  }

  @Test
  void mockAnswersByNameWithTextATypeOrAWholeReply() {
    Map<String, String> replies =
        Map.of(
            "text", "{\"stays\": \"text\"}",
            "typed", "{\"reason\": \"fine\", \"mood\": \"GOOD\", \"stars\": null}",
            "flag", "true",
            "whole", "{\"id\": \"r1\"}");
    Processor answer =
        call ->
            call.getMessage()
                .setBody(
                    replies.get(
                        call.getMessage().getHeader(WaybillHeaders.CALL_NAME, String.class)));
    getMockEndpoint("mock:waybill-model:default").whenAnyExchangeReceived(answer);
    getMockEndpoint("mock:waybill-model:fast").whenAnyExchangeReceived(answer);
    CallOptions fast = CallOptions.DEFAULT.model("fast").batch(Duration.ofHours(24));

    Outcome outcome =
        run(
            (job, input) ->
                List.of(
                    job.model("text", "one"),
                    job.model("typed", "two", Verdict.class).toString(),
                    job.model("flag", "three", boolean.class, fast),
                    job.model("whole", Map.of("messages", List.of()), Map.class)));

    assertThat(outcome.result())
        .isEqualTo(
            List.of(
                replies.get("text"),
                "Verdict[reason=fine, mood=GOOD, stars=Optional.empty]",
                true,
                Map.of("id", "r1")));
    assertThat(getMockEndpoint("mock:waybill-model:fast").getReceivedCounter()).isEqualTo(1);
  }

  @Test
  void schemaOfATypeFitsAProvidersStrictMode() throws Exception {
    AnswerSchemas schemas = new AnswerSchemas();

    assertThat(schemas.of(Verdict.class).schema().source().toString())
        .isEqualTo(
            """
            {"type":"object","properties":{"reason":{"type":"string","description":"Why"},\
            "mood":{"type":"string","enum":["GOOD","BAD"]},"stars":{"type":["integer","null"]}},\
            "required":["reason","mood","stars"],"additionalProperties":false}""");
    assertThat(schemas.of(String[].class).schema().source().toString())
        .isEqualTo(
            """
            {"type":"object","properties":{"value":{"type":"array","items":{"type":"string"}}},\
            "required":["value"],"additionalProperties":false}""");
  }

  @Test
  void optionsThatCannotApplyAreRefusedByName() {
    code =
        (job, input) ->
            job.model(
                "ask",
                Map.of("messages", List.of()),
                Map.class,
                CallOptions.DEFAULT.system("be brief"));
    assertDead(work().deliver("a", "7"), "'ask' sends a whole request as it is");
    code = (job, input) -> job.model("ask", "hello", CallOptions.DEFAULT.fallback("default"));
    assertDead(work().deliver("b", "7"), "cannot fall back to itself");
  }

  @Test
  void mapsRunTheirChildrenOrHearOfEach() {
    run(
        (job, input) ->
            List.of(
                job.map("none", "parts", List.of()),
                job.map("all", "parts", List.of(1, "two"), String.class),
                job.tryMap("some", "parts", List.of(3, 4), Integer.class).toString()));
    assertThat(work().children("a")).containsExactly(1, "two");
    work().runChildren("a");

    assertThat(work().answerChildren("a", List.of(30, new IOException("lost"))).result())
        .isEqualTo(
            List.of(
                List.of(),
                List.of("part 1", "part two"),
                "[Child[state=done, result=30, error=null], Child[state=dead, result=null, error=lost]]"));
  }

  @Test
  void submitReachesTheQueuesMockOnce() {
    work().rerunAtEveryStep();
    Outcome outcome = run((job, input) -> job.submit("notify", "mail", Map.of("to", "x")));

    assertThat(getMockEndpoint("mock:waybill:mail").getExchanges())
        .extracting(
            sent -> sent.getMessage().getBody(),
            sent -> sent.getMessage().getHeader(WaybillHeaders.SUBMIT_ID))
        .containsExactly(tuple(Map.of("to", "x"), outcome.result()));
  }
}

package io.waybill.testkit;

import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;
import static io.waybill.job.JobState.PARKED;
import static io.waybill.job.JobState.PENDING;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Processor;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.Test;

/** How a route goes on after a wait. */
class WaitingTest extends WaybillTestSupport {
  private final List<String> ran = new CopyOnWriteArrayList<>();

  @Override
  protected RoutesBuilder createRouteBuilder() {
    return new RouteBuilder() {
      @Override
      public void configure() {
        from("waybill:nested")
            .onException(IllegalArgumentException.class)
            .continued(true)
            .process(mark("handled"))
            .end()
            .process(mark("top"))
            .choice()
            .when(simple("${body[go]}"))
            .setBody(constant("changed"))
            .filter(body().isEqualTo("changed"))
            .setBody(constant("changed again"))
            .to("waybill-await:approval")
            .process(mark("in filter"))
            .end()
            .process(mark("in when"))
            .endChoice()
            .otherwise()
            .to("waybill-sleep:1h")
            .end()
            .throwException(new IllegalArgumentException())
            .process(mark("after"))
            .process(
                exchange -> {
                  if (exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, int.class) == 1) {
                    throw new IllegalStateException("not yet");
                  }
                })
            .setBody(header(WaybillHeaders.SIGNAL));
        from("waybill:state")
            .setHeader("kept", constant(List.of(1, "a")))
            .setHeader("bytes", constant(new byte[] {-1, 0}))
            .setHeader("Authorization", constant("Bearer x"))
            .setHeader("CamelHttpMethod", constant("GET"))
            .setProperty("maxTokens", constant(5))
            .setProperty("apiKey", constant("x"))
            .setVariable("point", constant(new Point(1, "é\"")))
            .filter(simple("${body[bad]}"))
            .setVariable("thing", constant(new Object()))
            .end()
            .to("waybill-sleep:0")
            .process(
                exchange ->
                    exchange
                        .getMessage()
                        .setBody(
                            List.of(
                                exchange.getMessage().getBody(),
                                new TreeMap<>(exchange.getMessage().getHeaders()).keySet(),
                                exchange.getMessage().getHeader("kept"),
                                exchange.getMessage().getHeader("bytes", byte[].class).length,
                                exchange.getVariables(),
                                exchange.getProperty("maxTokens"),
                                exchange.getProperty("apiKey", "gone", String.class))));
        from("waybill:twice")
            .to("waybill-await:a?timeout=1d")
            .id("first")
            .setVariable("first", header(WaybillHeaders.SIGNAL))
            .toD("waybill-await:${body}?timeout=1d&onTimeout=continue")
            .setBody(simple("${variable.first}/${header.CamelWaybillSignal}"));
        from("waybill:sums")
            .filter(body().isInstanceOf(List.class))
            .to("waybill-map:sums")
            .process(
                exchange ->
                    exchange
                        .getMessage()
                        .setBody(
                            ((List<?>) exchange.getMessage().getBody())
                                .stream().mapToInt(part -> (Integer) part).sum()));
        from("waybill:lenient").to("waybill-map:words?onFailure=continue");
        from("waybill:words?format=text").setBody(simple("${body}!"));
        from("waybill:dynamic").split(body()).toD("${body}");
      }
    };
  }

  record Point(int x, String y) {}

  @Test
  void jobGoesOnAfterItsStepAndWhatCameBeforeNeverRunsAgain() {
    TestQueue queue = queue("nested");
    Outcome parked = queue.deliver("a", Map.of("go", true));
    assertThat(List.<Object>of(parked.state(), parked.sent(), parked.attempts()))
        .containsExactly(PARKED, Outcome.Sent.NACK, 0);
    assertThat(queue.redeliver("a").ran()).isFalse();
    assertThat(queue.signal("a", "other", 1).state()).isEqualTo(PARKED);

    assertThat(queue.signal("a", "approval", Map.of("by", "Ada")).state()).isEqualTo(PENDING);
    assertThat(queue.retry("a").result()).isEqualTo(Map.of("by", "Ada"));
    assertThat(ran)
        .containsExactly(
            "top",
            "in filter",
            "in when",
            "handled",
            "after",
            "in filter",
            "in when",
            "handled",
            "after");

    ran.clear();
    queue.deliver("b", Map.of("go", false));
    queue.elapse("b");
    assertThat(ran).containsExactly("top", "handled", "after");
  }

  @Test
  void stateComesBackAsJsonValuesWithoutHttpsCredentials() {
    queue("state").deliver("a", Map.of("n", new BigDecimal("1.10")));

    assertThat(queue("state").elapse("a").result())
        .isEqualTo(
            List.of(
                Map.of("n", new BigDecimal("1.10")),
                List.of(
                    "CamelHttpMethod",
                    "CamelWaybillAttempt",
                    "CamelWaybillHeaders",
                    "CamelWaybillJobId",
                    "CamelWaybillQueue",
                    "bytes",
                    "kept"),
                List.of(1, "a"),
                2,
                Map.of("point", Map.of("x", 1, "y", "é\"")),
                5,
                "x"));
    Outcome bad = queue("state").deliver("b", Map.of("bad", true));
    assertThat(bad.state()).isEqualTo(DEAD);
    assertThat(bad.error()).contains("the variable 'thing' at the wait cannot be written as JSON");
  }

  @Test
  void timeoutEndsTheJobOrLetsItGoOnWithNoSignalAndAReplayWaitsAgain() {
    TestQueue queue = queue("twice");
    queue.deliver("a", "\"b\"");
    Outcome late = queue.elapse("a");
    assertThat(List.<Object>of(late.state(), late.attempts(), late.error()))
        .containsExactly(DEAD, 0, "the signal a did not come within 1d");

    assertThat(queue.replay("a").state()).isEqualTo(PARKED);
    assertThat(queue.signal("a", "a", "yes").state()).isEqualTo(PARKED);
    assertThat(queue.elapse("a").result()).isEqualTo("yes/");
  }

  @Test
  void childrenGiveTheirResultsInOrderAndCanHaveChildren() {
    TestQueue sums = queue("sums");
    sums.deliver("a", "[1, [2, [3, 4], []], 5]");
    assertThat(sums.children("a")).hasSize(3).startsWith(1);
    assertThat(sums.runChildren("a").result()).isEqualTo(15);

    sums.deliver("b", "[1, 2]");
    assertThat(sums.answerChildren("b", List.of(1, new Exception("no"))).error())
        .endsWith("in sums is dead: no");

    queue("lenient").deliver("c", List.of("x", Map.of()));
    Outcome both = queue("lenient").runChildren("c");
    assertThat(both.state()).isEqualTo(DONE);
    assertThat(both.result())
        .hasToString("[{state=done, result=x!, error=null}, {state=done, result={}!, error=null}]");
    assertThat(queue("lenient").deliver("d", Map.of()).error()).contains("needs a list");
  }

  @Test
  void waitThatOnlyShowsItsPlaceWhenItRunsEndsTheJob() {
    Outcome outcome = queue("dynamic").deliver("a", List.of("waybill-sleep:1s"));

    assertThat(outcome.state()).isEqualTo(DEAD);
    assertThat(outcome.error()).startsWith("waybill-sleep: must be a step of the job's own route");
  }

  private Processor mark(String step) {
    return exchange -> ran.add(step);
  }
}

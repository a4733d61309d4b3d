package io.waybill.testkit;

import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A job cannot be done while one of its calls is still to be made. */
class UnawaitedCallTest extends CostlyRoutes {
  private static final String HOOK = "waybill-http:http://127.0.0.1";

  static Stream<Arguments> unawaited() {
    return Stream.of(
        refused(HOOK + " stands behind wireTap", r -> job(r).wireTap(HOOK + "/secret")),
        refused(MODEL + " stands behind wireTap", r -> job(r).wireTap(MODEL + "?maxTokens=5")),
        refused(
            "waybill-checkpoint:log:x stands behind wireTap",
            r -> job(r).split(r.body()).wireTap("waybill-checkpoint:log:x")),
        refused("stands behind wireTap", r -> job(r).wireTap("waybill-http:${header.url}")),
        refused(MODEL + " stands behind wireTap", r -> job(r).wireTap("{{unset:" + MODEL + "}}")),
        refused(
            MODEL + " stands behind wireTap",
            r -> {
              job(r).to("direct:a").wireTap("direct:a");
              r.from("direct:a").filter(r.body().isNull()).to("direct:a").end().to("direct:b");
              r.from("direct:b").enrich(MODEL);
            }),
        refused(
            MODEL + " stands behind wireTap",
            r -> {
              job(r).toD("direct:${body}");
              r.from("direct:a").wireTap("direct:b");
              r.from("direct:b").recipientList(r.constant("log:x, " + MODEL));
            }),
        refused(
            "stands behind wireTap",
            r ->
                job(r)
                    .choice()
                    .when(r.body().isNull())
                    .wireTap(MODEL)
                    .endChoice()
                    .otherwise()
                    .log("x")),
        refused(
            "stands behind wireTap",
            r -> job(r).choice().when(r.body().isNull()).log("x").otherwise().wireTap(MODEL)),
        refused(
            "stands behind wireTap",
            r -> job(r).doTry().log("x").doCatch(Exception.class).wireTap(MODEL)),
        refused("stands behind wireTap", r -> job(r).doTry().log("x").doFinally().wireTap(MODEL)),
        refused(
            "stands behind wireTap",
            r -> {
              r.onException(Exception.class).wireTap(MODEL);
              job(r).log("x");
            }),
        refused(
            "stands behind wireTap",
            r ->
                PluginHelper.getRoutesLoader(r.getContext())
                    .loadRoutes(
                        ResourceHelper.fromString(
                            "a.yaml",
                            """
                            - from:
                                uri: waybill:work
                                steps:
                                  - doTry:
                                      steps: [log: x]
                                      doFinally:
                                        steps:
                                          - choice:
                                              when: [{simple: "${body}", steps: [log: x]}]
                                              otherwise: {steps: [wireTap: {uri: "waybill-model:m"}]}
                            """))),
        refused(
            "stands behind wireTap",
            r -> job(r).circuitBreaker().log("x").onFallback().wireTap(MODEL)),
        refused(
            MODEL + " stands behind seda:",
            r -> {
              job(r).to("seda:a");
              r.from("seda:a").to(MODEL);
            }),
        refused(
            MODEL + " stands behind aggregate",
            r -> job(r).aggregate(r.constant(1), groupedBody()).completionSize(2).to(MODEL)),
        refused(MODEL + " stands behind resequence", r -> job(r).resequence(r.body()).to(MODEL)),
        refused(
            MODEL + " stands behind onCompletion",
            r -> job(r).onCompletion().parallelProcessing().to(MODEL).end().log("x")),
        refused("a computed address stands behind wireTap", r -> job(r).wireTap("${header.to}")),
        refused(
            "a computed address stands behind wireTap",
            r -> {
              job(r).to("waybill-checkpoint:direct:a");
              r.from("direct:a").wireTap("direct:b");
              r.from("direct:b").routingSlip(r.header("slip"));
            }));
  }

  @ParameterizedTest
  @MethodSource("unawaited")
  void costlyStepThatTheJobWouldNotWaitForFailsTheStart(String why, LambdaRouteBuilder routes) {
    assertThatThrownBy(() -> start(routes))
        .hasStackTraceContaining(why)
        .hasMessageNotContaining("secret");
  }

  @Test
  void routeThatIsAddedLaterIsRefusedToo() throws Exception {
    start(r -> job(r).wireTap("direct:a"));

    assertThatThrownBy(() -> start(r -> r.from("direct:a").to(MODEL)))
        .hasMessageContaining("stands behind wireTap");
  }

  @Test
  void otherTapsAreLeftAlone() throws Exception {
    getMockEndpoint("mock:seen-1").expectedMessageCount(1);
    TestQueue queue =
        start(
            r -> {
              job(r).wireTap("direct:audit").to(MODEL);
              r.from("direct:audit").toD("mock:seen-${body}");
              r.from("direct:hosts").wireTap("${header.to}");
            });

    assertThat(queue.deliver("a", "1").result()).isEqualTo("11");
    getMockEndpoint("mock:seen-1").assertIsSatisfied();
  }

  private static RouteDefinition job(RouteBuilder routes) {
    return routes.from("waybill:work");
  }

  private static Arguments refused(String why, LambdaRouteBuilder routes) {
    return Arguments.of(why, routes);
  }
}

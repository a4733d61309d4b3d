package io.waybill.testkit;

import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.JobState;
import java.time.Duration;
import java.util.List;
import org.apache.camel.AggregationStrategy;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.engine.PooledProcessorExchangeFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No aggregation strategy loses a branch's failure, unless the route has dealt with it. */
class BranchFailureTest extends CostlyRoutes {
  private static final List<String> PARTS = List.of("a", "b", "c");
  private static final String PART = "direct:part";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void branchThatMustWaitSendsItsJobBackWhetherOrNotExchangesArePooled(boolean pooled)
      throws Exception {
    if (pooled) {
      context
          .getCamelContextExtension()
          .setProcessorExchangeFactory(new PooledProcessorExchangeFactory());
    }
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("direct:busy")
                  .split(routes.body(), groupedBody())
                  .log("${body}")
                  .end()
                  .setBody(routes.simple("${body[0]}"))
                  .filter(routes.body().isEqualTo("b"))
                  .throwException(new RetryLater(Duration.ofHours(1)));
              routes
                  .from("waybill:work")
                  .split(routes.body(), groupedBody())
                  .to("waybill-checkpoint:direct:busy");
            });

    Outcome outcome = queue.deliver("a", PARTS);

    assertThat(outcome.state()).isEqualTo(JobState.PENDING);
    assertThat(outcome.delay()).hasHours(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "split",
        "parallel",
        "nested",
        "multicast",
        "recipients",
        "recursive",
        "handled",
        "casting"
      })
  void failedBranchFailsItsJobAndNoLaterStepRuns(String way) throws Exception {
    TestQueue queue =
        start(
            routes -> {
              refuseB(routes);
              routes.from("waybill:work").to("direct:" + way).to(MODEL);
              routes.from("direct:split").split(routes.body(), groupedBody()).to(PART);
              routes
                  .from("direct:parallel")
                  .split(routes.body(), groupedBody())
                  .parallelProcessing()
                  .to(PART);
              routes
                  .from("direct:recursive")
                  .setBody(routes.constant(List.of(List.of("a"), PARTS)))
                  .to("direct:halves");
              routes
                  .from("direct:halves")
                  .choice()
                  .when(routes.body().isInstanceOf(List.class))
                  .split(routes.body(), groupedBody())
                  .to("direct:halves")
                  .end()
                  .endChoice()
                  .otherwise()
                  .to(PART);
              routes
                  .from("direct:handled")
                  .split(routes.body(), groupedBody())
                  .to("direct:handling");
              routes
                  .from("direct:handling")
                  .onException(Exception.class)
                  .handled(true)
                  .end()
                  .filter(routes.body().isEqualTo("b"))
                  .throwException(new PermanentFailure("no b"));
              routes
                  .from("direct:casting")
                  .split(
                      routes.body(),
                      (sofar, branch) -> {
                        assertThat(branch.getMessage().getBody(String.class).substring(1, 2))
                            .isEqualTo("!");
                        return branch;
                      })
                  .to(PART);
              routes.from("direct:nested").multicast(groupedBody()).to("direct:split", "log:x");
              routes
                  .from("direct:multicast")
                  .setBody(routes.constant("b"))
                  .multicast(groupedBody())
                  .to("log:x", PART, "log:y");
              routes
                  .from("direct:recipients")
                  .setBody(routes.constant("b"))
                  .recipientList(routes.constant("log:x," + PART + ",log:y"))
                  .aggregationStrategy(groupedBody());
            });

    Outcome outcome = queue.deliver("a", PARTS);

    assertThat(outcome.state()).isEqualTo(JobState.DEAD);
    assertThat(outcome.error()).contains("no b");
    assertThat(asked).isEmpty();
  }

  @Test
  void routeOrStrategyCanDealWithTheFailureAndAHostsOwnExchangeIsLeftAlone() throws Exception {
    AggregationStrategy forgiving =
        (sofar, branch) -> {
          branch.setException(null);
          return sofar == null ? branch : sofar;
        };
    start(
        routes -> {
          refuseB(routes);
          routes.from("direct:split").split(routes.body(), groupedBody()).to(PART);
          routes
              .from("waybill:work")
              .split(routes.body(), groupedBody())
              .doTry()
              .to(PART)
              .doCatch(PermanentFailure.class)
              .setBody(routes.constant("skipped"));
          routes
              .from("waybill:around")
              .doTry()
              .to("direct:split")
              .doCatch(PermanentFailure.class)
              .setBody(routes.constant("plan B"));
          routes.from("waybill:forgiving").split(routes.body(), forgiving).to(PART);
        });

    assertThat(queue("work").deliver("a", PARTS).result())
        .isEqualTo(List.of("a!", "skipped", "c!"));
    assertThat(queue("around").deliver("a", PARTS).result()).isEqualTo("plan B");
    assertThat(queue("forgiving").deliver("a", PARTS).result()).isEqualTo("a!");
    assertThat(template.requestBody("direct:split", PARTS)).isEqualTo(List.of("a!", "b", "c!"));
  }

  private static void refuseB(RouteBuilder routes) {
    routes
        .from(PART)
        .filter(routes.body().isEqualTo("b"))
        .throwException(new PermanentFailure("no b"))
        .end()
        .setBody(routes.simple("${body}!"));
  }
}

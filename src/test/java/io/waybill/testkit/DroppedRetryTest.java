package io.waybill.testkit;

import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.RetryLater;
import io.waybill.job.JobState;
import java.time.Duration;
import java.util.List;
import org.apache.camel.impl.engine.PooledProcessorExchangeFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A branch that must wait sends its job back, unless the route has caught that. */
class DroppedRetryTest extends CostlyRoutes {
  private static final String STEP = "waybill-checkpoint:direct:busy";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void waitOutlivesAStrategyThatDropsItWhetherOrNotExchangesArePooled(boolean pooled)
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
              routes.from("waybill:work").split(routes.body(), groupedBody()).to(STEP);
              routes
                  .from("waybill:catching")
                  .split(routes.body(), groupedBody())
                  .doTry()
                  .to(STEP)
                  .doCatch(RetryLater.class)
                  .setBody(routes.constant("skipped"));
            });

    Outcome dropped = queue.deliver("a", List.of("a", "b", "c"));

    assertThat(dropped.state()).isEqualTo(JobState.PENDING);
    assertThat(dropped.delay()).hasHours(1);
    assertThat(queue("catching").deliver("a", List.of("a", "b", "c")).result())
        .isEqualTo(List.of("a", "skipped", "c"));
  }
}

package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import io.waybill.job.JobState;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.BeforeEach;

/** Routes that each test adds itself, and a model whose every reply is a new one. */
abstract class CostlyRoutes extends WaybillTestSupport {
  static final String MODEL = "waybill-model:m";

  /** Every prompt that reached the model, in order. */
  final List<String> asked = new CopyOnWriteArrayList<>();

  @BeforeEach
  void answerWithThePromptAndItsCount() {
    context
        .getEndpoint("mock:" + MODEL, MockEndpoint.class)
        .whenAnyExchangeReceived(
            exchange -> {
              String prompt = exchange.getMessage().getBody(String.class);
              synchronized (asked) {
                asked.add(prompt);
                exchange.getMessage().setBody(prompt + Collections.frequency(asked, prompt));
              }
            });
  }

  /** Adds routes, and gives the queue {@code work}. */
  TestQueue start(LambdaRouteBuilder routes) throws Exception {
    RouteBuilder.addRoutes(context, routes);
    return queue("work");
  }

  static Processor failsAtFirst() {
    return exchange -> {
      if (exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, int.class) == 1) {
        throw new IllegalStateException("not yet");
      }
    };
  }

  /** The second attempt of a job whose first one fails. */
  static Outcome twice(TestQueue queue, Object payload) {
    assertThat(queue.deliver("a", payload).state()).isEqualTo(JobState.PENDING);
    return queue.retry("a");
  }
}

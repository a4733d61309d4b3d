package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.Step;
import io.waybill.job.JobState;
import java.util.List;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.Test;

class StepTest extends WaybillTestSupport {
  @Override
  protected RoutesBuilder createRouteBuilder() {
    return new RouteBuilder() {
      @Override
      public void configure() {
        from("waybill:work?maxAttempts=1").to("waybill-step:echo");
      }
    };
  }

  @Test
  void jobWaitsForItsStepAndSpendsNoAttempt() {
    Outcome waiting = queue("work").deliver("a", "7");
    assertThat(waiting.state()).isEqualTo(JobState.PENDING);
    assertThat(waiting.attempts()).isZero();

    Step echo = job -> List.of(job.queue(), job.id(), job.attempt(), job.body());
    context.getRegistry().bind("echo", echo);
    assertThat(queue("work").retry("a").result()).isEqualTo(List.of("work", "a", 1, 7));
  }
}

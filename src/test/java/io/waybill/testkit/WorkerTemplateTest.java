package io.waybill.testkit;

import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;
import static io.waybill.job.JobState.PENDING;
import static io.waybill.job.JobState.RUNNING;
import static io.waybill.testkit.Outcome.Sent.ACK;
import static io.waybill.testkit.Outcome.Sent.NACK;
import static io.waybill.testkit.Outcome.Sent.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.Test;

/** The shipped worker template, driven through the test kit. */
class WorkerTemplateTest extends WaybillTestSupport {
  @Override
  protected RoutesBuilder createRouteBuilder() {
    return new RouteBuilder() {
      @Override
      public void configure() {
        from("waybill:work?maxAttempts=2&backoff=1m").to("mock:step");
        from("waybill:strict?accept=ledger").to("mock:step");
        from("waybill:slow?timeout=50ms").process(exchange -> new CountDownLatch(1).await());
        from("waybill:asked?rate=1/1h").to("waybill-model:local?temperature=0");
        from("waybill:stored?onCommit=direct:store").setBody(constant("result"));
        from("direct:store")
            .to("waybill:work")
            .to("waybill-publish:events?routingKey=stored")
            .setBody(constant("insert into mine default values"))
            .to("jdbc:waybill?useHeadersAsParameters=true");
      }
    };
  }

  @Test
  void successIsAckedOnlyOnceItIsDone() {
    step().whenAnyExchangeReceived(e -> e.getMessage().setBody(Map.of("words", 2)));

    assertThat(queue("work").deliver("a", Map.of("text", "two words"), Map.of("tenant", "x")))
        .isEqualTo(
            new Outcome(ACK, true, DONE, 1, Map.of("words", 2), null, Duration.ZERO, List.of()));
    assertThat(step().getExchanges().get(0).getMessage().getHeaders())
        .containsEntry(WaybillHeaders.JOB_ID, "a")
        .containsEntry(WaybillHeaders.HEADERS, Map.of("tenant", "x"));
  }

  @Test
  void failureIsNackedOnlyOnceItIsRecordedAndTheLastOneIsFinal() {
    stepThrows(new IllegalStateException("out of order"));

    Outcome first = queue("work").deliver("a", "{}");
    assertOutcome(first, NACK, true, PENDING, 1);
    assertThat(first.error()).isEqualTo("IllegalStateException: out of order");
    assertThat(first.delay()).isBetween(Duration.ofSeconds(60), Duration.ofSeconds(75));

    assertOutcome(queue("work").redeliver("a"), NACK, false, PENDING, 1);
    assertOutcome(queue("work").retry("a"), NACK, true, DEAD, 2);
    assertThatThrownBy(() -> queue("work").retry("a")).hasMessageContaining("is dead");
  }

  @Test
  void resultThatCannotBeStoredIsNotAcked() {
    queue("work").refuseDispositions(1);

    Outcome refused = queue("work").deliver("a", "[1]");
    assertOutcome(refused, NACK, true, PENDING, 1);
    assertThat(refused.result()).isNull();
    assertThat(queue("work").retry("a").result()).isEqualTo(List.of(1));
  }

  @Test
  void nothingIsSettledWhileTheLedgerHoldsNoDisposition() {
    queue("work").refuseDispositions(2);

    assertOutcome(queue("work").deliver("a", "{}"), NOTHING, true, RUNNING, 1);
  }

  @Test
  void duplicateAndRedeliveryOfAFinishedJobAreAckedAndNotRun() {
    queue("work").deliver("a", "{\"n\": 1}");

    assertOutcome(queue("work").deliver("a", "{ \"n\":1.0 }"), ACK, false, DONE, 1);
    assertOutcome(queue("work").redeliver("a"), ACK, false, DONE, 1);
    assertThat(step().getReceivedCounter()).isOne();
  }

  @Test
  void usedIdWithOtherContentIsSetAside() {
    queue("work").deliver("a", "1");

    assertOutcome(queue("work").deliver("a", "2"), NACK, false, DEAD, 0);
    assertThat(queue("work").redeliver("a").result()).isEqualTo(1);
  }

  @Test
  void permanentFailureAndUnreadablePayloadAreDeadAtOnce() {
    stepThrows(new PermanentFailure("no such document"));

    assertOutcome(queue("work").deliver("a", "{}"), NACK, true, DEAD, 1);
    assertOutcome(queue("work").deliver("b", "{broken"), NACK, true, DEAD, 0);
  }

  @Test
  void retryLaterSpendsNoAttempt() {
    stepThrows(new RetryLater(Duration.ofHours(1)));

    Outcome outcome = queue("work").deliver("a", "{}");
    assertOutcome(outcome, NACK, true, PENDING, 0);
    assertThat(outcome.delay()).hasHours(1);
  }

  @Test
  void plainMessageIsAdoptedUnlessTheQueueAcceptsOnlySubmittedJobs() {
    assertOutcome(queue("work").deliverUnsubmitted(null, "{}"), ACK, true, DONE, 1);
    assertOutcome(queue("strict").deliverUnsubmitted("a", "{}"), NACK, false, DEAD, 0);
    assertOutcome(queue("strict").deliver("b", "{}"), ACK, true, DONE, 1);
  }

  @Test
  void overrunIsAFailedAttempt() {
    Outcome outcome = queue("slow").deliver("a", "{}");

    assertOutcome(outcome, NACK, true, PENDING, 1);
    assertThat(outcome.error()).contains("timeout of 50ms");
  }

  @Test
  void onCommitRouteSendsToMocks() throws Exception {
    getMockEndpoint("mock:waybill:work").expectedBodiesReceived("result");
    getMockEndpoint("mock:waybill-publish:events").expectedBodiesReceived("result");
    getMockEndpoint("mock:jdbc:waybill").expectedBodiesReceived("insert into mine default values");

    assertThat(queue("stored").deliver("a", "{}").result()).isEqualTo("result");
    MockEndpoint.assertIsSatisfied(context);
  }

  @Test
  void modelIsAMockAndNoRateHoldsAJobUp() {
    getMockEndpoint("mock:waybill-model:local")
        .whenAnyExchangeReceived(e -> e.getMessage().setBody("an answer"));

    assertThat(queue("asked").deliver("a", "{}").result()).isEqualTo("an answer");
    assertThat(queue("asked").deliver("b", "{}").result()).isEqualTo("an answer");
  }

  @Test
  void failureInOnCommitIsAFailedAttempt() {
    getMockEndpoint("mock:jdbc:waybill")
        .whenAnyExchangeReceived(e -> e.setException(new IllegalStateException("refused")));

    assertOutcome(queue("stored").deliver("a", "{}"), NACK, true, PENDING, 1);
  }

  @Test
  void mistypedQueueOrOptionFailsAsItWouldInProduction() {
    assertThatThrownBy(() -> queue("wrok")).hasMessageContaining("no route consumes waybill:wrok");
    assertThatThrownBy(
            () -> RouteBuilder.addRoutes(context, r -> r.from("waybill:q?retries=1").log("-")))
        .hasStackTraceContaining("has no option retries");
  }

  private MockEndpoint step() {
    return getMockEndpoint("mock:step");
  }

  private void stepThrows(Exception failure) {
    step().whenAnyExchangeReceived(exchange -> exchange.setException(failure));
  }

  private static void assertOutcome(Outcome outcome, Object... sentRanStateAttempts) {
    assertThat(outcome)
        .as(outcome.toString())
        .extracting(Outcome::sent, Outcome::ran, Outcome::state, Outcome::attempts)
        .containsExactly(sentRanStateAttempts);
  }
}

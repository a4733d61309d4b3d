package io.waybill.testkit;

import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.apache.camel.builder.AggregationStrategies.useOriginal;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.AskAgain;
import io.waybill.api.RetryLater;
import io.waybill.job.JobState;
import io.waybill.job.retry.SentBack;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Once a step has sent its job back, that is how the attempt ends, whatever the route does. */
class SentBackTest extends CostlyRoutes {
  private static final String PAUSED = "waybill-model:paused";
  private static final String LATER = "mock:later";

  private final AtomicInteger refusals = new AtomicInteger();
  private volatile boolean paused = true;

  @BeforeEach
  void pause() {
    context
        .getEndpoint("mock:" + PAUSED, MockEndpoint.class)
        .whenAnyExchangeReceived(
            exchange -> {
              if (paused) {
                throw new SentBack(Duration.ofHours(refusals.incrementAndGet()), "it is paused");
              }
              exchange.getMessage().setBody("answer");
            });
    context.getRegistry().bind("swallows", (Processor) this::swallow);
  }

  static Stream<Named<LambdaRouteBuilder>> catchers() {
    return Stream.of(
        way("doTry", r -> inner(r).doTry().to(PAUSED).doCatch(Exception.class).to(LATER)),
        way("stop in doCatch", r -> inner(r).doTry().to(PAUSED).doCatch(Throwable.class).stop()),
        way(
            "doTry in doTry",
            r -> {
              inner(r).doTry().to("direct:deep").to(LATER).doCatch(Exception.class).to(LATER);
              r.from("direct:deep").doTry().to(PAUSED).doCatch(RetryLater.class).to(LATER);
            }),
        way(
            "continued",
            r -> {
              r.onException(Exception.class).continued(true).to(LATER);
              inner(r).to(PAUSED).to(LATER);
            }),
        way(
            "handled in a split",
            r -> {
              r.onException(Exception.class).handled(true).to(LATER);
              inner(r).split(r.body()).to(PAUSED).to(LATER);
            }),
        way(
            "redeliveries and a dead letter channel",
            r -> {
              r.errorHandler(
                  r.deadLetterChannel(LATER)
                      .maximumRedeliveries(-1)
                      .redeliveryDelay(0)
                      .onRedelivery(exchange -> send(exchange, LATER)));
              inner(r).split(r.body()).doTry().to(PAUSED).doCatch(Exception.class).to(LATER);
            }),
        way("useOriginal", r -> inner(r).split(r.body(), useOriginal(false)).to(PAUSED)),
        way(
            "aggregateOnException",
            r -> inner(r).enrich(PAUSED, (original, failed) -> original, true).to(LATER)),
        way("enrich", r -> inner(r).doTry().enrich(PAUSED).doCatch(Exception.class).to(LATER)),
        way("multicast", r -> inner(r).multicast().to(PAUSED, LATER, MODEL)),
        way("recipientList", r -> inner(r).recipientList(r.constant(PAUSED + "," + LATER))),
        way(
            "recipientList with a strategy and onException",
            r -> {
              r.onException(Exception.class).maximumRedeliveries(2).handled(true).to(LATER);
              inner(r)
                  .recipientList(r.constant(PAUSED + "," + LATER))
                  .aggregationStrategy(groupedBody());
            }),
        way(
            "routingSlip",
            r -> {
              r.onException(Exception.class).continued(true);
              inner(r).routingSlip(r.constant(PAUSED + "," + LATER));
            }),
        way("failover", r -> inner(r).loadBalance().failover().to(PAUSED, LATER)),
        way(
            "failover that goes round for ever",
            r ->
                inner(r)
                    .loadBalance()
                    .failover(-1, false, true)
                    .to(PAUSED, PAUSED + "?maxTokens=1")),
        way("loop", r -> inner(r).loop(3).doTry().to(PAUSED).doCatch(Exception.class).to(LATER)),
        way("a bean that swallows it", r -> inner(r).process("swallows").to(LATER)),
        way("a checkpoint around that bean", r -> inner(r).to("waybill-checkpoint:bean:swallows")),
        way(
            "a checkpoint around doTry",
            r -> {
              inner(r).to("waybill-checkpoint:direct:deep");
              r.from("direct:deep").doTry().to(PAUSED).doCatch(Exception.class).to(LATER);
            }));
  }

  @ParameterizedTest
  @MethodSource("catchers")
  void jobGoesBackAndNoLaterStepRuns(LambdaRouteBuilder catcher) throws Exception {
    TestQueue queue =
        start(
            routes -> {
              catcher.accept(routes);
              routes.from("waybill:work").to("direct:inner").to(LATER).to(MODEL);
            });

    Outcome outcome = queue.deliver("a", List.of("x", "y"));

    assertSentBack(outcome);
    assertThat(refusals).hasValue(1);
    assertThat(getMockEndpoint(LATER).getReceivedCounter()).isZero();
    assertThat(asked).isEmpty();

    paused = false;
    Outcome next = queue.retry("a");
    assertThat(next.state()).isEqualTo(JobState.DONE);
    assertThat(next.reused()).as("nothing of the first attempt passed for an output").isEmpty();
  }

  @Test
  void lastStepCannotTurnItIntoAResult() throws Exception {
    assertSentBack(start(r -> r.from("waybill:work").process("swallows")).deliver("a", "1"));
  }

  @Test
  void doFinallyRunsButStartsNoCostlyStep() throws Exception {
    TestQueue queue =
        start(
            r -> {
              r.from("waybill:work").doTry().to(PAUSED).doFinally().to("direct:tidy").to(MODEL);
              r.from("direct:tidy").to("mock:tidied");
            });

    assertSentBack(queue.deliver("a", "1"));
    assertThat(getMockEndpoint("mock:tidied").getReceivedCounter()).isOne();
    assertThat(asked).isEmpty();
  }

  @Test
  void doFinallyInYamlRunsItsNestedStepsAndDoCatchNone() throws Exception {
    String route =
        """
        - from:
            uri: waybill:work
            steps:
              - doTry:
                  steps: [to: "waybill-model:paused"]
                  doCatch: [{exception: [java.lang.Exception], steps: [to: "mock:later"]}]
                  doFinally:
                    steps:
                      - doTry:
                          steps:
                            - choice:
                                when: [{simple: "${body} == 2", steps: [log: x]}]
                                otherwise: {steps: [to: "mock:tidied"]}
                          doFinally: {steps: [to: "mock:tidied"]}
        """;
    PluginHelper.getRoutesLoader(context).loadRoutes(ResourceHelper.fromString("a.yaml", route));

    assertSentBack(queue("work").deliver("a", "1"));
    assertThat(getMockEndpoint("mock:tidied").getReceivedCounter()).isEqualTo(2);
    assertThat(getMockEndpoint(LATER).getReceivedCounter()).isZero();
  }

  @Test
  void callThatIsOutInAnotherBranchFinishesAndIsSaved() throws Exception {
    CountDownLatch out = new CountDownLatch(1);
    CountDownLatch sentBack = new CountDownLatch(1);
    List<String> steps = new CopyOnWriteArrayList<>();
    TestQueue queue =
        start(
            r -> {
              r.from("waybill:work")
                  .split(r.body())
                  .parallelProcessing()
                  .toD("direct:${body}")
                  .to(LATER);
              r.from("direct:pays").to("waybill-checkpoint:direct:charge");
              r.from("direct:charge")
                  .process(
                      exchange -> {
                        out.countDown();
                        sentBack.await();
                      })
                  .process(exchange -> steps.add("receipt"));
              r.from("direct:asks")
                  .process(exchange -> out.await())
                  .doTry()
                  .to(PAUSED)
                  .doFinally()
                  .process(exchange -> sentBack.countDown());
            });

    assertSentBack(queue.deliver("a", List.of("pays", "asks")));
    assertThat(getMockEndpoint(LATER).getReceivedCounter()).isZero();

    paused = false;
    assertThat(queue.retry("a").reused()).containsExactly("direct:charge");
    assertThat(steps).containsExactly("receipt");
  }

  @Test
  void timeoutThatFollowsDoesNotReplaceIt() throws Exception {
    CountDownLatch never = new CountDownLatch(1);
    TestQueue queue =
        start(
            r ->
                r.from("waybill:work?timeout=2s")
                    .doTry()
                    .to(PAUSED)
                    .doFinally()
                    .process(exchange -> never.await()));

    assertSentBack(queue.deliver("a", "1"));
  }

  @Test
  void stepThatIsAwayCannotBeCaughtEither() throws Exception {
    TestQueue queue =
        start(
            r ->
                r.from("waybill:work")
                    .doTry()
                    .to("waybill-step:away")
                    .doCatch(Exception.class)
                    .to(LATER));

    Outcome outcome = queue.deliver("a", "1");

    assertThat(outcome.state()).isEqualTo(JobState.PENDING);
    assertThat(outcome.error()).isEqualTo("waiting for the step away");
  }

  @Test
  void rejectedReplyIsNotBoughtAgainByAnAttemptThatCostsNothing() throws Exception {
    TestQueue queue =
        start(
            r -> {
              r.from("waybill:work").multicast().to("direct:picky", PAUSED);
              r.from("direct:picky").to(MODEL).throwException(new AskAgain("no good"));
            });

    assertSentBack(queue.deliver("a", "\"x\""));
    queue.retry("a");

    assertThat(asked).hasSize(1);
  }

  @Test
  void routesOwnRetryLaterAndAStepsFailureCanBeCaught() throws Exception {
    TestQueue queue =
        start(
            r -> {
              r.from("waybill:work")
                  .doTry()
                  .toD("waybill-checkpoint:direct:${body}")
                  .doCatch(Exception.class)
                  .to(MODEL);
              r.from("direct:later").throwException(new RetryLater());
              r.from("direct:fails").throwException(new IllegalStateException("no"));
            });

    assertThat(queue.deliver("a", "\"later\"").result()).isEqualTo("later1");
    assertThat(queue.deliver("b", "\"fails\"").result()).isEqualTo("fails1");
  }

  private void swallow(Exchange exchange) {
    if (template.send(PAUSED, exchange.copy()).isFailed()) {
      exchange.getMessage().setBody("plan B");
    }
  }

  private static void send(Exchange exchange, String uri) throws Exception {
    exchange.getContext().getEndpoint(uri).createProducer().process(exchange.copy());
  }

  private static void assertSentBack(Outcome outcome) {
    assertThat(outcome.state()).isEqualTo(JobState.PENDING);
    assertThat(outcome.attempts()).isZero();
    assertThat(outcome.delay()).hasHours(1);
  }

  private static RouteDefinition inner(RouteBuilder routes) {
    return routes.from("direct:inner");
  }

  private static Named<LambdaRouteBuilder> way(String name, LambdaRouteBuilder routes) {
    return Named.of(name, routes);
  }
}

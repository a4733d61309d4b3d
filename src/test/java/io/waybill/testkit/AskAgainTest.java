package io.waybill.testkit;

import static org.apache.camel.builder.AggregationStrategies.groupedBody;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.AskAgain;
import io.waybill.job.JobState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which replies a route's rejection drops, and what else a route can throw. */
class AskAgainTest extends CostlyRoutes {
  @Test
  void mainRouteDropsItsModelRepliesAndNoOtherCheckpoint() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .to("waybill-checkpoint:direct:charge", MODEL, MODEL)
                  .process(rejects("a11"));
              routes.from("direct:charge").log("charged");
            });

    Outcome first = queue.deliver("a", "\"a\"");
    Outcome second = queue.retry("a");

    assertThat(first.attempts()).isEqualTo(1);
    assertThat(first.error()).contains("a11 will not do");
    assertThat(second.reused()).containsExactly("direct:charge");
    assertThat(second.result()).isEqualTo("a21");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "stopOnException", "parallel", "shareUnitOfWork"})
  void branchDropsOnlyItsOwn(String how) throws Exception {
    TestQueue queue =
        start(
            routes ->
                routes
                    .from("waybill:work")
                    .to(MODEL)
                    .setBody(routes.constant(List.of("a", "b", "c")))
                    .split(routes.body())
                    .stopOnException(String.valueOf(how.equals("stopOnException")))
                    .parallelProcessing(how.equals("parallel"))
                    .shareUnitOfWork(String.valueOf(how.equals("shareUnitOfWork")))
                    .to(MODEL)
                    .process(rejects("b1")));

    assertThat(twice(queue, "\"plan\"").state()).isEqualTo(JobState.DONE);
    assertThat(asked).containsExactlyInAnyOrder("plan", "a", "b", "c", "b");
  }

  @Test
  void oneSharedExceptionDropsTheRepliesOfEachBranchThatThrowsIt() throws Exception {
    TestQueue queue =
        start(
            routes ->
                routes
                    .from("waybill:work")
                    .split(routes.body())
                    .to(MODEL)
                    .filter(routes.body().in("a1", "c1", "c2"))
                    .throwException(new AskAgain()));

    twice(queue, List.of("a", "b", "c"));

    assertThat(queue.retry("a").state()).isEqualTo(JobState.DONE);
    assertThat(asked).containsExactly("a", "b", "c", "a", "c", "c");
  }

  @Test
  void rejectionAfterASplitDropsItsBranchesToo() throws Exception {
    TestQueue queue =
        start(
            routes ->
                routes
                    .from("waybill:work")
                    .split(routes.body(), groupedBody())
                    .to(MODEL)
                    .end()
                    .process(rejects(List.of("a1", "b1"))));

    assertThat(twice(queue, List.of("a", "b")).result()).isEqualTo(List.of("a2", "b2"));
  }

  @ParameterizedTest
  @CsvSource({
    "enrich, a b b",
    "enrich ask, a a1 b b1 b b2",
    "ask enrich, a a1 b b1 b b2",
    "multicast ask, a a1 b b1 b b2",
    "ask split, a a1 b b1 b b2"
  })
  void branchDropsWhatItGotThroughBranchesOfItsOwn(String steps, String prompts) throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes
                  .from("waybill:work")
                  .split(routes.body())
                  .to(Stream.of(steps.split(" ")).map("direct:"::concat).toArray(String[]::new))
                  .process(rejects("b1"))
                  .process(rejects("b11"));
              routes.from("direct:ask").to(MODEL);
              routes.from("direct:enrich").enrich(MODEL);
              routes.from("direct:multicast").multicast().to(MODEL);
              routes.from("direct:split").split(routes.body(), (earlier, later) -> later).to(MODEL);
            });

    assertThat(twice(queue, List.of("a", "b")).state()).isEqualTo(JobState.DONE);
    assertThat(asked).containsExactly(prompts.split(" "));
  }

  @Test
  void checkpointedRouteDropsOnlyItsOwn() throws Exception {
    TestQueue queue =
        start(
            routes -> {
              routes.from("waybill:work").to(MODEL, "waybill-checkpoint:direct:draft");
              routes.from("direct:draft").to(MODEL).process(rejects("a11"));
            });

    assertThat(twice(queue, "\"a\"").result()).isEqualTo("a12");
  }

  @Test
  void yamlThrowsEveryExceptionOfTheApiWithAMessageAndWithout(@TempDir Path folder)
      throws Exception {
    StringBuilder yaml = new StringBuilder();
    for (String type : List.of("AskAgain", "PermanentFailure", "PublishFailure", "RetryLater")) {
      yaml.append(
          """
          - from:
              uri: waybill:TYPE
              steps:
                - to: waybill-model:m
                - filter:
                    simple: ${header.CamelWaybillJobId} == 'bare'
                    steps:
                      - throwException:
                          exceptionType: io.waybill.api.TYPE
                - throwException:
                    exceptionType: io.waybill.api.TYPE
                    message: "1h30m: not ${body}"
          """
              .replace("TYPE", type));
    }
    context.addRoutes(yaml(Files.writeString(folder.resolve("all.camel.yaml"), yaml).toString()));

    assertThat(queue("AskAgain").deliver("a", "\"a\"").error()).endsWith("not a1");
    assertThat(queue("AskAgain").retry("a").error()).endsWith("not a2");
    assertThat(queue("AskAgain").deliver("bare", "1").error()).endsWith("rejected a reply");
    assertThat(queue("PermanentFailure").deliver("a", "1").state()).isEqualTo(JobState.DEAD);
    assertThat(queue("PermanentFailure").deliver("bare", "1").state()).isEqualTo(JobState.DEAD);
    assertThat(queue("PublishFailure").deliver("a", "1").error()).startsWith("PublishFailure: 1h");
    assertThat(queue("PublishFailure").deliver("bare", "1").error()).endsWith("not confirmed");
    assertThat(queue("RetryLater").deliver("bare", "1").delay()).hasSeconds(30);
    assertThat(queue("RetryLater").deliver("a", "1").delay()).hasMinutes(90);
    Outcome later = queue("RetryLater").retry("a");
    assertThat(later.attempts()).isZero();
    assertThat(later.reused()).containsExactly("model m");
  }

  private static Processor rejects(Object reply) {
    return exchange -> {
      if (reply.equals(exchange.getMessage().getBody())) {
        throw new AskAgain(reply + " will not do");
      }
    };
  }
}

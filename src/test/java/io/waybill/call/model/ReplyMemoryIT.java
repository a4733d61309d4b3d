package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.model.StandIn.Answer;
import io.waybill.support.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Large replies, in a worker with a heap of 256 MB. */
class ReplyMemoryIT extends ModelRig {
  private static final int MIB = 1024 * 1024;
  private static final String CALL = "{to: 'waybill-model:default'}";
  private static final String ASK = "{setBody: {constant: more}}, " + CALL;
  private static final String SHORTEN = "{setBody: {constant: ok}}";

  @TempDir Path folder;

  @Test
  void sixteenLargeRepliesAreEachPaidOnce() throws Exception {
    Answer large = StandIn.chat("x".repeat(10 * MIB), "stop");
    server.answer(request -> large);
    start("", CALL);

    publish(16);

    awaitDone(16);
    assertThat(server.count()).isEqualTo(16);
    assertThat(rig.db.number("select sum(attempts) from waybill.jobs")).isEqualTo(16);
  }

  @Test
  void smallReplyPassesLargeOnesWhoseWaitSpendsNoTimeout() throws Exception {
    Answer large = StandIn.chat("x".repeat(4 * MIB), "stop");
    server.answer(request -> request.prompt().equals("small") ? StandIn.echo(request) : large);
    // Each large job keeps its reply for a second, so the last waits longer than its timeout.
    start(
        "",
        CALL
            + ", {filter: {simple: '${body.length} > 99', steps: [delay: {constant: 1000}]}}, "
            + SHORTEN,
        "?timeout=4s");
    publish(6);
    awaitRequests(6);

    rig.publish("small", "\"small\"");

    rig.awaitState("small", "done");
    assertThat(rig.count("running")).isPositive();
    awaitDone(7);
    assertThat(server.count()).isEqualTo(7);
  }

  @Test
  void jobsWithSeveralLargeCallsAndFewPlacesAllEnd() throws Exception {
    Answer large = StandIn.chat("x".repeat(3 * MIB), "stop");
    server.answer(request -> large);
    String parallel =
        "{split: {constant: 'a,b,c', parallelProcessing: true, steps: [" + CALL + "]}}";
    start("2", String.join(", ", CALL, ASK, parallel, SHORTEN));

    publish(5);

    awaitDone(5);
    assertThat(server.count()).isEqualTo(25);
  }

  @Test
  void branchesThatFillCamelsPoolLeaveItToTheJobWhoseMemoryTheyNeed() throws Exception {
    Answer large = StandIn.chat("x".repeat(3 * MIB), "stop");
    CountDownLatch poolIsFull = new CountDownLatch(10);
    server.answer(
        request -> {
          if (request.prompt().equals("more")) {
            poolIsFull.await();
            return StandIn.chat("a,b", "stop");
          } else if (request.prompt().matches("\\d")) {
            poolIsFull.countDown();
          }
          return large;
        });
    start(
        "",
        ("{filter: {simple: \"${body} == 'holder'\", steps: [%s, %s]}},"
                + " {split: {simple: '${body}', parallelProcessing: true, steps: [%s, %s]}}, %s")
            .formatted(CALL, ASK, CALL, SHORTEN, SHORTEN));
    rig.publish("holder", "\"holder\"");
    awaitRequests(2);
    rig.publish("wide", "\"0,1,2,3,4,5,6,7,8,9\"");

    awaitDone(2);
    assertThat(server.count()).isEqualTo(14);
    assertThat(failures()).isZero();
    assertThat(handedBack()).isLessThanOrEqualTo(1);
  }

  @Test
  void replyDenseWithValuesEndsItsJobAndNotTheWorker() throws Exception {
    String dense = "[" + "{},".repeat(3 * MIB) + "{}]";
    Answer outside = new Answer(200, "{\"choices\": " + dense + "}", Map.of());
    Answer inside = StandIn.chat(dense, "stop");
    server.answer(
        request ->
            switch (request.prompt()) {
              case "j0" -> outside;
              case "j1" -> inside;
              default -> StandIn.chat("[]", "stop");
            });
    Path schema = Files.writeString(folder.resolve("schema.json"), "{}");
    start("", "{to: 'waybill-model:default?schema=" + schema + "'}");

    publish(3);

    rig.awaitState("j0", "dead");
    rig.awaitState("j1", "dead");
    rig.awaitState("j2", "done");
    assertThat(rig.job("j0", "error")).contains("-Xmx");
    assertThat(rig.job("j1", "error")).contains("-Xmx");
    assertThat(server.count()).isEqualTo(3);
  }

  private void start(String maxConcurrent, String steps) throws Exception {
    start(maxConcurrent, steps, "");
  }

  private void start(String maxConcurrent, String steps, String options) throws Exception {
    Files.writeString(
        folder.resolve("a.camel.yaml"),
        "- from: {uri: 'waybill:%s%s', steps: [%s]}".formatted(rig.queue, options, steps));
    Child worker =
        rig.closeLater(
            jar()
                .withEnv("WAYBILL_MODEL_DEFAULT_MAX_CONCURRENT", maxConcurrent)
                .start("run", "--routes", folder.toString()));
    worker.awaitOutput("is being consumed");
  }

  private void publish(int jobs) throws Exception {
    for (int i = 0; i < jobs; i++) {
      rig.publish("j" + i, "\"j" + i + "\"");
    }
  }
}

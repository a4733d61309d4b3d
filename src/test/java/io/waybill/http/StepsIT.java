package io.waybill.http;

import static io.waybill.ops.access.Right.OPERATE;
import static io.waybill.ops.access.Right.READ;
import static io.waybill.ops.access.Right.SIGNAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.JobFunction;
import io.waybill.api.PermanentFailure;
import io.waybill.cli.Cli;
import io.waybill.function.Functions;
import io.waybill.support.StubService;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What a job did, step by step. */
class StepsIT extends HttpRig {
  private StubService startThreeSteps(String options) {
    StubService stub = model();
    start(
        routes ->
            routes
                .from(rig.uri(options))
                .setBody(routes.constant("a secret page"))
                .to("waybill-model:m")
                .id("extract")
                .to("waybill-http:" + stub.origin() + "/check")
                .setBody(routes.constant("a summary, again"))
                .step("classify")
                .to("waybill-model:m")
                .end()
                .filter(exchange -> !mended)
                .throwException(new PermanentFailure("the disk is full"))
                .id("store")
                .end()
                .to("waybill-await:go")
                .to("waybill-model:m?system=last"));
    http.put(jobs + "/a?tenant=acme", "1").expect(201);
    rig.awaitState("a", "dead");
    return stub;
  }

  private Http.Answer goOn() {
    mended = true;
    http.put(jobs + "/a/signals/go", "").expect(201);
    http.post(jobs + "/a/replay", "").expect(200);
    return finished("a");
  }

  private Http.Answer step(Http client, String name) {
    return client.get(queue + "/step?id=a&step=" + name);
  }

  @Test
  void stepsGoByTheirIdsAndKeepTheirTimeAndCostAfterTheirOutputsHaveGone() {
    StubService stub = startThreeSteps("");
    Http.Answer dead = http.get(jobs + "/a");
    assertThat(dead.each("/steps", "/name"))
        .containsExactly("extract", "service " + stub.origin(), "classify");
    assertThat(dead.each("/steps", "/cost")).containsExactly("0.0004", "null", "0.0004");
    assertThat(dead.each("/steps", "/millis")).allMatch(millis -> millis.matches("\\d+"));
    assertThat(dead.texts("/steps/0/outputStart", "/failedStep"))
        .containsExactly("\"a summary\"", "store");
    assertThat(http.get(queue + "/causes").text("/groups/0/cause"))
        .isEqualTo("store › the disk is full");
    assertThat(step(http, "extract").texts("/output", "/request"))
        .containsExactly("a summary", "null");

    Http.Answer done = goOn();

    assertThat(done.each("/steps", "/name"))
        .containsExactly("extract", "service " + stub.origin(), "classify", "model m");
    assertThat(done.each("/steps", "/reuses")).containsExactly("1", "1", "1", "0");
    assertThat(done.each("/steps", "/hasContent")).containsOnly("false");
    assertThat(step(http, "extract").expect(404).text("/detail")).contains("keepSteps");
  }

  @Test
  void keptStepsOutlastWaitsAndTheEndAreOnlyForOperatorsAndGoWithAnErasure() {
    startThreeSteps("keepSteps=true");
    Http.Answer done = goOn();

    assertThat(done.each("/steps", "/hasContent")).containsExactly("true", "true", "true", "true");
    assertThat(step(with(READ, OPERATE), "extract").texts("/request/messages/0/content", "/output"))
        .containsExactly("a secret page", "a summary");
    assertThat(step(http, done.text("/steps/3/callId")).text("/request/messages/0/content"))
        .isEqualTo("last");
    Cli cli = new Cli(rig);
    assertThat(cli.run("show", rig.queue, "a").orFail())
        .containsPattern("classify +model +done .* 0.0004 +answered by small; gave \"a summary\"");
    assertThat(cli.run("show", rig.queue, "a", "--step", "classify").orFail())
        .contains("a summary, again");
    for (Http other : List.of(with(READ, SIGNAL), with(rig.queue, "acme", READ, OPERATE, SIGNAL))) {
      step(other, "extract").expect(403);
      assertThat(other.get(jobs + "/a").each("/steps", "/outputStart"))
          .hasSize(4)
          .containsOnly("null");
    }
    step(with(OPERATE), "extract").expect(403);

    http.send("DELETE", jobs + "/a", BodyPublishers.noBody()).join().expect(200);

    assertThat(rig.db.number("select count(*) from waybill.kept_step")).isZero();
    assertThat(http.get(jobs + "/a").body()).doesNotContain("extract", "a summary");
  }

  @Test
  void functionKeepsItsStepsAndTheRequestThatFailedUntilItIsPrunedOrStartsAfresh() {
    StubService stub = model();
    stub.answer(
        request ->
            mended
                ? CHAT
                : StubService.Answer.of(
                    400,
                    "{\"error\": {\"code\": \"context_length_exceeded\", \"message\": \"too long\"}}"));
    AtomicInteger runs = new AtomicInteger();
    JobFunction<Object, ?> code =
        (job, input) -> {
          int run =
              job.step(
                  "look up",
                  Integer.class,
                  () -> {
                    Thread.sleep(30);
                    return runs.incrementAndGet();
                  });
          return job.model("draft-" + run, "write for run " + run);
        };
    rig.set("waybill.keepSteps", "true")
        .set("waybill.model.default.url", stub.origin())
        .set("waybill.model.default.model", "small");
    start(routes -> routes.from(rig.uri("")).to(Functions.function("f", Object.class, code)));
    http.put(jobs + "/a", "1").expect(201);
    assertThat(finished("a").each("/steps", "/state")).containsExactly("done", "failed");
    assertThat(step(http, "draft-1").texts("/request/messages/0/content", "/outputEncoding"))
        .containsExactly("write for run 1", "null");

    mended = true;
    http.post(jobs + "/a/replay?fresh=true", "").expect(200);
    Http.Answer done = finished("a");

    assertThat(done.each("/steps", "/name")).containsExactly("look up", "draft-2");
    assertThat(done.each("/steps", "/outputStart")).containsExactly("2", "\"a summary\"");
    assertThat(done.json().at("/steps/0/millis").asLong()).isGreaterThanOrEqualTo(30);
    new Cli(rig).run("prune", "--older-than", "0s").orFail();
    assertThat(rig.db.number("select count(*) from waybill.kept_step")).isZero();
  }
}

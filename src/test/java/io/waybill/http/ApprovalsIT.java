package io.waybill.http;

import static io.waybill.ops.access.Right.OPERATE;
import static io.waybill.ops.access.Right.READ;
import static io.waybill.ops.access.Right.SIGNAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.JobFunction;
import io.waybill.cli.Cli;
import io.waybill.function.Functions;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Someone reads what a job waits to be told, and answers just that. */
class ApprovalsIT extends HttpRig {
  private final AtomicInteger drafts = new AtomicInteger();

  private void startDrafting() {
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .process(
                    exchange ->
                        exchange
                            .getMessage()
                            .setBody(
                                exchange.getMessage().getBody() instanceof Number
                                    ? "draft " + drafts.incrementAndGet()
                                    : exchange.getMessage().getBody()))
                .setVariable("large", routes.constant("v".repeat(50_000)))
                .to("waybill-await:approval?timeout=1d"));
  }

  @Test
  void answerCountsOnlyForTheDraftThatItsSenderSaw() {
    startDrafting();
    http.put(jobs + "/a", "1").expect(201);
    rig.awaitState("a", "parked");
    Http.Answer seen = with(READ, SIGNAL).get(jobs + "/a");
    assertThat(seen.texts("/waits/0/signal", "/waits/0/about", "/attemptsBegun"))
        .containsExactly("approval", "draft 1", "1");
    Rig.eventually(
        () ->
            assertThat(http.get(jobs + "/a").each("/timeline", "/text"))
                .anyMatch(text -> text.startsWith("dead letter"))
                .noneMatch(text -> text.contains("rejected")));
    String stale = jobs + "/a/signals/approval?waitId=" + seen.text("/waits/0/waitId");

    http.post(jobs + "/a/cancel", "").expect(200);
    assertThat(http.put(stale, "true").expect(409).text("/detail")).endsWith("it is now cancelled");
    http.post(jobs + "/a/replay?fresh=true", "").expect(200);
    rig.awaitState("a", "parked");
    http.put(stale, "true").expect(409);
    http.put(jobs + "/a/signals/approval?waitId=", "true").expect(400);
    assertThat(http.get(jobs + "/a").json().get("signals")).isEmpty();

    Cli cli = new Cli(rig);
    JsonNode wait = Cli.json(cli.run("signals", "--json")).at("/items/0");
    assertThat(wait.get("about").asText()).isEqualTo("draft 2");
    assertThat(cli.run("show", rig.queue, "a").orFail())
        .contains("\"draft 2\"", "--wait-id " + wait.get("waitId").asText());
    cli.run("signal", rig.queue, "a", "approval", "false", "--wait-id", wait.get("waitId").asText())
        .orFail();

    assertThat(finished("a").each("/timeline", "/text"))
        .anyMatch(text -> text.matches("signalled by \\S+ \\(approval = false\\)"));
    // An answer whose reply was lost can be sent again.
    http.put(jobs + "/a/signals/approval?waitId=" + wait.get("waitId").asText(), "false")
        .expect(200);
  }

  @Test
  void listGivesEachSubjectWholeOrNotAtAllAndOnlyToThoseWhoMayAnswer() {
    startDrafting();
    String large = "x".repeat(20_000);
    http.put(jobs + "/a?tenant=acme", "{\"total\": 12345678901234567890.10}").expect(201);
    http.put(jobs + "/b?tenant=globex", '"' + large + '"').expect(201);
    http.put(jobs + "/c?tenant=acme", "\"short\"").expect(201);
    Rig.eventually(() -> assertThat(rig.count("parked")).isEqualTo(3));

    Http.Answer first = http.get("/api/signals?limit=2");
    assertThat(first.body()).contains("\"about\":{\"total\":12345678901234567890.10}");
    assertThat(first.each("/items", "/aboutOmitted")).containsExactly("null", "size");
    assertThat(
            http.get(queue + "/signals?after=" + first.text("/next"))
                .texts("/items/0/about", "/next"))
        .containsExactly("short", "null");
    assertThat(http.get(jobs + "/b").text("/waits/0/about")).isEqualTo(large);

    assertThat(with(rig.queue, "acme", READ, SIGNAL).get("/api/signals").each("/items", "/id"))
        .containsExactly("a", "c");
    assertThat(with("elsewhere", null, READ, SIGNAL).get("/api/signals").json().get("items"))
        .isEmpty();
    Http reader = with(READ, OPERATE);
    assertThat(reader.get("/api/signals").each("/items", "/aboutOmitted"))
        .containsExactly("rights", "rights", "rights");
    assertThat(reader.get(jobs + "/c").texts("/waits/0/about", "/waits/0/aboutOmitted"))
        .containsExactly("null", "rights");
  }

  @Test
  void functionsWaitIsAboutWhatItGaveAndCannotBeAnsweredOnceItHasTimedOut() {
    JobFunction<Object, ?> code =
        (job, input) ->
            job.approved("boss", Map.of("refund", 40))
                && job.approved("legal", null, Duration.ofSeconds(2));
    start(routes -> routes.from(rig.uri("")).to(Functions.function("f", Object.class, code)));
    http.put(jobs + "/a", "1").expect(201);
    rig.awaitState("a", "parked");
    Http.Answer listed = http.get("/api/signals");
    assertThat(listed.texts("/items/0/signal", "/items/0/about/refund"))
        .containsExactly("boss", "40");
    assertThat(with(READ).get("/api/signals").text("/items/0/aboutOmitted")).isEqualTo("rights");
    String waitId = "?waitId=" + listed.text("/items/0/waitId");

    http.put(jobs + "/a/signals/legal" + waitId, "true").expect(409);
    http.put(jobs + "/a/signals/boss" + waitId, "true").expect(201);

    assertThat(finished("a").texts("/state", "/failedStep")).containsExactly("dead", "legal");
    http.put(jobs + "/a/signals/legal" + waitId, "true").expect(409);
  }

  @Test
  void resumeReplayAndCancelLeaveAloneWhatHasChangedSinceItWasShown() {
    start();
    http.put(jobs + "/a", "{\"fail\": \"no\"}").expect(201);
    String firstDeath = "?finishedAt=" + finished("a").text("/finishedAt");
    http.post(jobs + "/a/replay" + firstDeath, "").expect(200);
    finished("a");
    http.post(jobs + "/a/replay" + firstDeath, "").expect(409);
    http.post(jobs + "/a/cancel" + firstDeath, "").expect(409);
    assertThat(rig.job("a", "attempts")).isEqualTo("2");

    http.post(queue + "/pause", "").expect(200);
    String firstPause = "?pausedAt=" + http.get("/api/queues").text("/queues/0/pausedAt");
    http.post(queue + "/resume" + firstPause, "").expect(200);
    http.post(queue + "/pause", "{\"reason\": \"someone else's\"}").expect(200);
    http.post(queue + "/resume" + firstPause, "").expect(409);
    http.post(queue + "/resume?pausedAt=soon", "").expect(400);
    assertThat(http.get("/api/queues").text("/queues/0/pauseReason")).startsWith("someone else's");
  }
}

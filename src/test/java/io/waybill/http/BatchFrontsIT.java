package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.app.Application;
import io.waybill.call.batch.BatchProvider;
import io.waybill.call.batch.BatchProvider.Kind;
import io.waybill.call.batch.BatchRig;
import io.waybill.cli.Cli;
import io.waybill.job.Priority;
import io.waybill.job.submit.Membership;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands and the API say of batches, and to whom. */
class BatchFrontsIT extends BatchRig {
  private static final Membership ACME = Membership.of(null, null, "acme", Priority.NORMAL);

  private final String other = rig.anotherQueue();
  private final String jobs = "/api/queues/" + rig.queue + "/jobs/";
  private Http http;

  @Test
  void batchIsNamedWithItsProgressToThoseWhoSeeItsQueueAndUsageSaysWhatItSaved() {
    provider.hold(true);
    provider.rewrite(Kind.POLL, body -> body.replace("\"completed\":0", "\"completed\":2"));
    serve();
    submit(0, 1, ACME);
    submit(1, 2, Membership.NONE);
    gather(3);
    awaitOpen(1);
    String id = provider.created().get(0).id();
    String batch = "the batch " + id + " of model m (small)";
    String progress = "2 of 3 answered (in_progress)";

    Rig.eventually(() -> assertThat(run("status")).contains(batch + ": " + progress));
    Http.Answer job = http.get(jobs + "j0");
    String deadline = job.text("/obstacles/0/until");
    assertThat(
            Duration.between(
                Instant.parse(job.text("/calls/0/startedAt")), Instant.parse(deadline)))
        .hasHours(24);
    assertThat(job.text("/parked/waitsFor") + " " + job.text("/calls/0/outcome"))
        .isEqualTo("batch batched");
    assertThat(run("show", rig.queue, "j0"))
        .contains("it waits for " + batch, progress, "until " + deadline.substring(0, 19));
    assertThat(run("signal", rig.queue, "j0", "go")).contains("but the job waits for a batch");
    assertThat(run("usage")).contains("leave out 3 calls that no batch has answered");
    assertThat(token(rig.queue, null).get("/api/overview").text("/batches/0/id")).isEqualTo(id);
    assertThat(token(other, null).get("/api/overview").json().get("batches")).isEmpty();
    Http acme = token("*", "acme");
    assertThat(acme.get(jobs + "j0").body() + acme.get("/api/overview").body())
        .contains("it waits for a batch\"", deadline)
        .doesNotContain(id, "of 3", "\"requests\"");

    provider.refuse(Kind.POLL, 1000, 500);
    awaitTrouble("500");
    assertThat(List.of(run("status"), run("show", rig.queue, "j0")))
        .allMatch(said -> said.contains(batch + " is held up: HTTP 500"));
    assertThat(acme.get(jobs + "j0").body()).contains("its batch is held up").doesNotContain(id);
    assertThat(acme.get("/api/overview").json().get("obstacles")).isEmpty();

    provider.stopRefusing();
    provider.finish();
    await("done", 3);
    assertThat(run("usage"))
        .contains("Batches answered 3 calls, for 0.0006 less than the full price.")
        .doesNotContain("leave out");
    assertThat(http.get("/api/queues/" + rig.queue + "/usage").json().at("/total/savedByBatches"))
        .hasToString("{\"calls\":3,\"tokens\":360,\"cost\":0.0006}");
    assertThat(run("show", rig.queue, "j0")).contains("ok (batch)");
  }

  @Test
  void batchedStepShowsTheProvidersReplyBeforeAndAfterItsJobIsDone() {
    start(
        routes ->
            routes
                .from(rig.uri("keepSteps=true"))
                .to("waybill-model:m?batch=24h")
                .id("ask")
                .choice()
                .when(exchange -> Rig.jobId(exchange).equals("j0"))
                .throwException(new PermanentFailure("it keeps its checkpoint")));
    submit(2);
    gather(2);
    await("done", 1);
    await("dead", 1);

    for (String id : List.of("j0", "j1")) {
      assertThat(run("show", rig.queue, id)).contains("gave {\"id\":\"chatcmpl-1\"");
    }
  }

  @Test
  void providersWordsOnAModelAreOnlyForWhoSeesAllItsQueues() {
    provider.failValidationAsAWhole("it quotes a rival");
    serve();
    http.put("/api/queues/" + other + "/jobs/theirs", "\"a rival\"").expect(201);
    submit(1);
    gather(2);
    Rig.eventually(
        () -> {
          assertThat(http.get(jobs + "j0").body()).contains("it quotes a rival");
          Http own = token(rig.queue, null);
          assertThat(List.of(own.get(jobs + "j0").body(), own.get("/api/overview").body()))
              .allMatch(said -> said.contains("takes no batch from queue " + rig.queue))
              .noneMatch(said -> said.contains("rival") || said.contains(other));
        });
  }

  @Test
  void serverWithNoBatchApiIsNamedByCheckBeforeAnyJobAndThenByStatusAndShow(@TempDir Path folder)
      throws IOException {
    String config =
        Files.writeString(
                folder.resolve("check.properties"),
                "waybill.model.m.url=%s\nwaybill.model.m.key=%s"
                    .formatted(provider.url(), BatchProvider.KEY))
            .toString();
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .to("waybill-model:m?batch=24h&api=messages")
                .to("waybill-model:direct"));
    Rig.eventually(
        () ->
            assertThat(run("check", "--config", config))
                .containsPattern("ok +model m +its server has a Batch API")
                .doesNotContain("model direct"));
    assertThat(provider.seen()).allMatch(seen -> seen.uri().startsWith("/v1/messages/batches"));
    assertThat(run("check")).containsPattern("warning +model m +its Batch API was not tested");
    provider.batchApi(false);
    assertThat(run("check", "--config", config))
        .containsPattern("warning +model m +" + BatchReports.NO_API);

    submit(1);
    gather(1);
    awaitTrouble(BatchReports.NO_API);
    assertThat(List.of(run("status"), run("show", rig.queue, "j0")))
        .allMatch(
            said ->
                said.contains(
                    "takes no batch from queue " + rig.queue + ": " + BatchReports.NO_API));
  }

  private void serve() {
    rig.set("waybill.http.port", "0");
    Application worker =
        start(
            routes ->
                Stream.of(rig.queue, other)
                    .forEach(
                        each -> routes.from("waybill:" + each).to("waybill-model:m?batch=24h")));
    http = Http.of(worker);
    Rig.eventually(() -> http.get("/observe/health/ready").expect(200));
  }

  private String run(String... arguments) {
    return new Cli(rig).run(arguments).orFail();
  }

  private Http token(String queue, @Nullable String tenant) {
    return http.as(
        ops.access()
            .create(
                Servers.uniqueName("t"),
                List.of(queue),
                List.of(Right.READ),
                List.of(),
                tenant,
                "test")
            .token());
  }
}

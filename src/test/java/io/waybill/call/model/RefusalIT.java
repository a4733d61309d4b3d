package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.model.StandIn.Answer;
import io.waybill.call.model.StandIn.Seen;
import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A refusal is the job's own only if it comes again while other calls get through. */
class RefusalIT extends ModelRig {
  @Test
  void oneJobInTwentyThatIsForbiddenDiesAndTheOthersNeverWait() {
    server.answer(
        request ->
            request.prompt().matches("j(19|39|59)")
                ? StandIn.error(403, "flagged", "Not allowed")
                : StandIn.echo(request));
    worker("concurrency=4");
    submitMany(60);
    awaitDone(57);

    for (String id : List.of("j19", "j39", "j59")) {
      rig.awaitState(id, "dead");
      assertThat(rig.job(id, "error")).contains("HTTP 403: Not allowed");
      assertThat(calls(id, "attempt || ' ' || outcome"))
          .hasSizeGreaterThan(2)
          .containsOnly("1 key");
    }
    assertThat(rig.events("j20")).isEmpty();
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void forbiddenEmbeddingDoesNotKeepAHealthyChatModelPaused() throws Exception {
    server.answer(
        request ->
            request.uri().endsWith("/embeddings")
                ? StandIn.error(403, "", "Not an embedding model")
                : StandIn.echo(request));
    worker("maxAttempts=1");
    rig.publish("wrong", "{\"input\": \"a\"}");
    awaitPause("key");
    submitMany(20);

    awaitDone(20);
    rig.awaitState("wrong", "dead");
    assertThat(rig.job("wrong", "error")).contains("HTTP 403: Not an embedding model");
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void jobThatAloneMustWaitDoesSoAloneAndIsDeadWhenItsPatienceEnds() throws Exception {
    Map<String, Answer> refusals =
        Map.of(
            "long", StandIn.rateLimit(86_400_000),
            "dear", StandIn.error(402, "", "Dearer than the balance"),
            "busy", StandIn.error(503, "", "No capacity"),
            "short", StandIn.rateLimit(20));
    server.answer(request -> refusals.getOrDefault(request.prompt(), StandIn.echo(request)));
    worker("maxAttempts=1");
    for (String id : refusals.keySet()) {
      rig.publish(id, "\"" + id + "\"");
    }
    for (String id : List.of("dear", "busy", "short")) {
      Rig.eventually(() -> assertThat(calls(id, "outcome")).hasSizeGreaterThan(3));
    }
    assertThat(rig.db.column("select counted_rate from waybill.target")).containsExactly("0");
    submitMany(3);
    awaitDone(3);
    assertThat(rig.job("long", "due_at > now() + interval '23 hours'")).isEqualTo("t");
    assertThat(new Cli(rig).run("show", rig.queue, "long").orFail())
        .contains("model m (small) has refused its call, since 2");
    assertThat(failures()).isZero();

    Rig.eventually(
        () -> {
          rig.db.execute(
              "update waybill.live set wait_since = now() - interval '7 days', due_at = now(),"
                  + " dispatch_at = now() where wait_kind is not null");
          assertThat(rig.count("dead")).isEqualTo(refusals.size());
        });
    assertThat(rig.job("dear", "error"))
        .contains("HTTP 402: Dearer than the balance", "it has waited for 7d");
  }

  @Test
  void ownServerErrorFailsTheAttemptAndAHopelessRequestIsSentOnce() throws Exception {
    server.answer(
        request ->
            switch (request.prompt()) {
              case "crash" -> StandIn.error(500, "server_error", "Oops");
              case "typo" -> StandIn.error(404, "model_not_found", "No such model");
              default -> StandIn.echo(request);
            });
    worker("maxAttempts=2&backoff=10ms");
    rig.publish("typo", "\"typo\"");
    rig.awaitState("typo", "dead");
    assertThat(server.count()).isEqualTo(1);

    rig.publish("crash", "\"crash\"");
    rig.awaitState("crash", "dead");
    assertThat(calls("crash", "attempt")).containsExactly("1", "2");
  }

  @Test
  void callThatFailsAfterAllTheTimeThatAStepMayWaitStillSpendsItsAttempt() throws Exception {
    rig.set("waybill.maxWait", "4s");
    server.answer(
        request -> {
          if (request.isProbe()) {
            return StandIn.echo(request);
          }
          Thread.sleep(2100);
          return StandIn.error(504, "", "Too slow");
        });
    worker("maxAttempts=1");
    rig.publish("slow", "\"slow\"");

    rig.awaitState("slow", "dead");
    assertThat(rig.job("slow", "error")).contains("HTTP 504: Too slow");
  }

  @Test
  void refusedRequestThatIsAnotherAtEveryRunEndsAllTheSame() throws Exception {
    server.answer(
        request ->
            request.prompt().startsWith("re: ")
                ? StandIn.error(403, "flagged", "Not allowed")
                : StandIn.echo(request));
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri("maxAttempts=1"))
                    .setBody(routes.simple("${uuid}"))
                    .to("waybill-model:m")
                    .to("waybill-model:m")));
    rig.publish("a", "\"a\"");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("HTTP 403: Not allowed");
    assertThat(calls("a", "outcome")).filteredOn("ok"::equals).hasSize(4);
  }

  @Test
  void accountThatRunsEmptyBetweenTwoRefusalsKillsNoJob() throws Exception {
    set("probeInterval", "100ms");
    Answer empty = StandIn.error(400, "invalid_request_error", "Your credit balance is too low");
    server.answer(
        request -> Set.of(1, 3, 4).contains(request.number()) ? empty : StandIn.echo(request));
    worker("maxAttempts=1");
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(server.seen()).extracting(Seen::prompt).startsWith("a", "Hi", "a", "Hi");
    assertThat(failures()).isZero();
  }

  @Test
  void refusedJobDoesNotWaitForASlowCallToEnd() throws Exception {
    server.answer(
        request -> {
          new CountDownLatch(request.number() == 1 ? 1 : 0).await();
          return request.number() == 2 ? StandIn.noQuota() : StandIn.echo(request);
        });
    worker("");
    rig.publish("slow", "\"slow\"");
    awaitRequests(1);
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(calls("a", "outcome")).containsExactly("quota", "ok");
    assertThat(calls("slow", "outcome")).containsExactly("in flight");
    server.close();
  }
}

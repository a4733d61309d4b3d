package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.call.model.StandIn.Answer;
import io.waybill.call.model.StandIn.Seen;
import io.waybill.cli.Cli;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ops.Operations;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** What is no job's fault pauses the model for every worker, and costs the jobs nothing. */
class PauseIT extends ModelRig {
  @Test
  void shortRateLimitEvenInsideA200IsSatOutByEveryWorkerAndSpendsNeitherAttemptNorTimeout()
      throws Exception {
    server.answer(request -> request.number() == 2 ? busy("2") : StandIn.echo(request));
    worker("concurrency=4&prefetch=4&timeout=1800ms&maxAttempts=1");
    worker("concurrency=4&prefetch=4&timeout=1800ms&maxAttempts=1");
    rig.publish("zero", "\"zero\"");
    awaitDone(1);
    rig.publish("first", "\"first\"");
    Rig.eventually(
        () -> assertThat(rig.db.column("select pause from waybill.target")).contains("rate limit"));
    submitMany(7);
    awaitDone(9);

    List<Seen> seen = server.seen();
    assertThat(Duration.ofNanos(seen.get(2).nanos() - seen.get(1).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    assertThat(calls("first", "attempt || ' ' || outcome")).containsExactly("1 rate limit", "1 ok");
    assertThat(handedBack()).isZero();
    assertThat(rig.db.number("select count(distinct worker) from waybill.call")).isEqualTo(2);
  }

  @Test
  void longerRateLimitIsWaitedOutInTheLedgerUntilItIsResumed() throws Exception {
    server.answer(request -> request.number() == 1 ? busy("100") : StandIn.echo(request));
    worker("maxAttempts=1");
    rig.publish("first", "\"first\"");
    awaitPause("rate limit");
    submitMany(7);
    awaitWaiting(8);

    assertThat(server.count()).isOne();
    assertThat(new Cli(rig).run("show", rig.queue, "j3").orFail()).contains("rate limited");
    new Cli(rig).run("resume", "--model", "m").orFail();
    awaitDone(8);
    assertThat(failures()).isZero();
  }

  @Test
  void longRateLimitOnAllCallsIsToldToWhoeverWaitsAndLastsUntilItIsResumed() {
    server.answer(request -> StandIn.rateLimit(3_600_000));
    worker("");
    Cli cli = new Cli(rig);
    var waiting =
        CompletableFuture.supplyAsync(
            () -> cli.feed("{\"id\": \"a\", \"messages\": []}", "submit", rig.queue, "--wait"));
    Rig.eventually(
        () ->
            assertThat(cli.err())
                .contains("model m (small) is paused (out of quota): HTTP 429: Slow down"));
    assertThat(rig.job("a", "due_at > now() + interval '58 minutes'")).isEqualTo("t");

    server.answer(StandIn::echo);
    assertThat(new Cli(rig).run("resume", "--model", "other").err())
        .contains("no model or service 'other'");
    assertThat(server.count()).as("the job and one probe").isEqualTo(2);
    assertThat(new Cli(rig).run("resume", "--model", "m").orFail()).contains("m is resumed");
    assertThat(waiting.join().out()).contains("1 done");
    assertThat(failures()).isZero();
  }

  @Test
  void refusalInWordsNeverSeenPausesTheModelAndOneCallTriesAtATime() {
    set("probeInterval", "1s");
    server.answer(request -> StandIn.error(400, "invalid_request_error", "The jar is empty"));
    worker("concurrency=2&maxAttempts=1");
    worker("concurrency=2&maxAttempts=1");
    submitMany(60);
    PausedModel paused = awaitPause("refused");
    awaitWaiting(60);
    String since = rig.db.column("select now()").get(0);
    awaitRequests(server.count() + 4);

    assertThat(paused.reason()).isEqualTo("HTTP 400: The jar is empty");
    assertThat(paused.queues()).containsExactly(rig.queue);
    assertThat(
            rig.db.number(
                "select count(*) - ceil(extract(epoch from now() - ?::timestamptz))"
                    + " from waybill.calls where started_at > ?::timestamptz",
                since,
                since))
        .as("calls beyond one a second, from all workers")
        .isLessThanOrEqualTo(1);

    server.answer(StandIn::echo);
    awaitDone(60);
    assertThat(failures()).isZero();
    assertThat(reports().paused()).isEmpty();
    assertThat(probes("concat_ws(' ', queue, model, outcome, trim_scale(cost))"))
        .startsWith(rig.queue + " small rejected 0");
    assertThat(used(rig.queue).calls()).isEqualTo(server.count());
  }

  @Test
  void pauseThatNoJobWaitsForIsNeitherListedNorProbed() throws Exception {
    set("probeInterval", "50ms");
    server.answer(request -> StandIn.error(401, "invalid_api_key", "Wrong key"));
    Application worker = worker("");
    rig.publish("a", "\"a\"");
    awaitPause("key");
    Operations.of(worker.node()).control().cancel(rig.queue, List.of("a"), "test");

    assertThat(reports().paused()).isEmpty();
    Rig.eventually(
        () -> assertThat(rig.db.number("select count(*) from waybill.awaited")).isZero());
    // At most the probe that was on its way.
    int sent = server.count() + 1;
    Awaitility.await().during(Duration.ofSeconds(1)).until(() -> server.count() <= sent);
  }

  @Test
  void mendedKeyIsTriedAsSoonAsItsWorkerStarts() throws Exception {
    set("probeInterval", "1h");
    server.answer(
        request ->
            request.headers().getFirst("Authorization").equals("Bearer mended")
                ? StandIn.echo(request)
                : StandIn.error(401, "invalid_api_key", "Wrong key"));
    Application first = worker("");
    rig.publish("a", "{\"input\": \"a\"}");
    awaitPause("key");
    Rig.eventually(
        () -> assertThat(rig.job("a", "due_at > now() + interval '6 days'")).isEqualTo("t"));
    first.close();
    rig.db.execute("update waybill.target set trial_at = now() + interval '1 hour'");

    set("key", "mended").worker("");
    rig.awaitState("a", "done");
    assertThat(server.seen()).extracting(Seen::uri).containsOnly("/v1/embeddings");
  }

  @Test
  void modelThatHangsTakesNoAttempt() {
    set("probeInterval", "100ms");
    server.answer(
        request -> {
          new CountDownLatch(request.isProbe() ? 0 : 1).await();
          return StandIn.error(503, "unavailable_error", "Loading model");
        });
    worker("concurrency=2&maxAttempts=1&timeout=500ms");
    submitMany(4);
    awaitPause("down");
    awaitWaiting(4);

    server.answer(StandIn::echo);
    awaitDone(4);
    assertThat(failures()).isZero();
  }

  @Test
  void runThatOnlyLeadsToAWaitIsNoFirstStartForTtl() {
    set("url", "").set("key", "");
    worker("ttl=3s");
    submitMany(2);
    Rig.eventually(() -> assertThat(rig.count("dead")).isEqualTo(2));

    assertThat(rig.events("j0")).contains("postponed").endsWith("expired");
    assertThat(rig.job("j0", "error")).isEqualTo("expired before a worker started it");
  }

  @Test
  void pauseGivesNoAttemptBack() throws Exception {
    set("probeInterval", "100ms");
    AtomicInteger sent = new AtomicInteger();
    server.answer(
        request ->
            request.isProbe() || sent.incrementAndGet() % 2 == 0
                ? StandIn.chat("", "stop")
                : StandIn.noQuota());
    worker("maxAttempts=2&backoff=10ms");
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "dead");

    assertThat(calls("a", "outcome")).containsExactly("quota", "unusable", "quota", "unusable");
  }

  @Test
  void serverThatIsDownAndThenFailsEverythingKillsNoJob() {
    set("probeInterval", "100ms");
    server.down();
    worker("concurrency=2&maxAttempts=1");
    submitMany(4);
    assertThat(awaitPause("down").reason()).startsWith("cannot connect to http://127.0.0.1:");
    Rig.eventually(
        () ->
            assertThat(rig.db.number("select count(*) from waybill.live where wait_kind = 'pause'"))
                .isEqualTo(4));
    server.answer(
        request ->
            switch (request.number()) {
              case 1 -> StandIn.error(503, "unavailable_error", "Loading model");
              case 2 -> StandIn.error(307, "", "").with("Location", server.url() + "/elsewhere");
              case 3 -> StandIn.error(500, "server_error", "Oops");
              case 4 -> StandIn.HANG_UP;
              default -> StandIn.echo(request);
            });
    server.up();
    awaitDone(4);

    assertThat(failures()).isZero();
    assertThat(server.seen()).hasSize(9).extracting(Seen::uri).containsOnly("/v1/chat/completions");
  }

  @Test
  void linesThatNameAnotherModelGoOn() throws Exception {
    set("probeInterval", "300ms");
    server.answer(
        request -> request.model().equals("big") ? StandIn.noQuota() : StandIn.echo(request));
    worker("concurrency=1&maxAttempts=1");
    publishLine("first", "big");
    assertThat(awaitPause("quota").model()).isEqualTo("big");
    publishLine("second", "big");
    publishLine("other", "small");
    rig.awaitState("other", "done");
    assertThat(rig.count("done")).isOne();

    server.answer(StandIn::echo);
    awaitDone(3);
    assertThat(failures()).isZero();
  }

  @Test
  void modelThatTakesNoPlainPromptIsResumedByAGoodJobAndTheBadOneEndsWithItsPatience()
      throws Exception {
    set("probeInterval", "50ms");
    rig.set("waybill.patience", "5s");
    server.answer(
        request ->
            request.prompt().equals("good")
                ? StandIn.echo(request)
                : StandIn.error(400, "bad", "Send a picture"));
    worker("concurrency=1");
    publishLine("bad", "odd");
    awaitPause("refused");
    publishLine("good", "odd");

    rig.awaitState("good", "done");
    rig.awaitState("bad", "dead");
    assertThat(rig.job("good", "failures")).isEqualTo("0");
    assertThat(rig.job("bad", "error")).contains("HTTP 400: Send a picture");
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void jobsWaitingForTheirTurnHoldUpNeitherPauseNorStop() {
    set("requestsPerMinute", "1");
    rig.set("waybill.grace", "10m");
    Application worker = worker("concurrency=3");
    Operations operations = Operations.of(worker.node());
    submitMany(4);
    awaitDone(1);
    awaitRunning(3);

    operations.control().pause(rig.queue, null, "test");
    awaitRunning(0);
    operations.control().resume(rig.queue, null);
    awaitRunning(3);
    worker.close();

    assertThat(
            rig.db.column(
                "select state || ' ' || attempts from waybill.jobs where finished_at is null"))
        .hasSize(3)
        .isSubsetOf("pending 0", "queued 0");
    assertThat(server.count()).isEqualTo(1);
    assertThat(failures()).isZero();
  }

  @Test
  void stopLetsAJobWhoseTurnIsNearFinish() {
    set("requestsPerMinute", "80");
    Application worker = worker("concurrency=2");
    submitMany(2);
    Rig.eventually(
        () -> assertThat(rig.db.number("select sum(attempts) from waybill.jobs")).isEqualTo(2));

    worker.close();

    assertThat(rig.count("done")).isEqualTo(2);
  }

  @Test
  void jobThatAPauseSendsBackDoesNotPayAgainForItsFirstCall() throws Exception {
    set("probeInterval", "300ms");
    server.answer(
        request ->
            request.number() == 2 || request.number() == 3
                ? StandIn.noQuota()
                : StandIn.echo(request));
    use(rig.start(routes -> routes.from(rig.uri("")).to("waybill-model:m").to("waybill-model:m")));
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "result_text")).isEqualTo("\"re: re: a\"");
    assertThat(calls("a", "outcome")).containsExactly("ok", "quota", "ok");
    assertThat(probes("outcome")).containsExactly("quota", "ok");
  }

  @Test
  void modelThatIsNotSetUpCallsNothingAndSaysWhatToSet() {
    set("url", "").set("key", "");
    Application unset = worker("concurrency=2");
    submitMany(5);
    assertThat(awaitPause("unset").reason()).contains("waybill.model.m.url", "waybill.model.m.key");
    awaitWaiting(5);
    assertThat(unset.node().troubles()).isEmpty();

    unset.close();
    set("url", server.url());
    worker("");
    awaitDone(5);
    assertThat(failures()).isZero();
    assertThat(reports().paused()).isEmpty();
  }

  private static Answer busy(String seconds) {
    String body = "{\"error\": {\"code\": 429, \"message\": \"busy\"}}";
    return new Answer(200, body, Map.of("Retry-After", seconds));
  }

  private void awaitRunning(int count) {
    Rig.eventually(() -> assertThat(rig.count("running")).isEqualTo(count));
  }
}

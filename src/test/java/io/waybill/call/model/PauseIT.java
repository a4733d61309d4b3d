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
import org.junit.jupiter.api.Test;

/** What is no job's fault pauses the model for every worker, and costs the jobs nothing. */
class PauseIT extends ModelRig {
  @Test
  void rateLimitEvenInsideA200PausesEveryWorkerAndSpendsNeitherAttemptNorTimeout()
      throws Exception {
    Answer busy =
        new Answer(
            200, "{\"error\": {\"code\": 429, \"message\": \"busy\"}}", Map.of("Retry-After", "3"));
    server.answer(request -> request.number() == 1 ? busy : StandIn.echo(request));
    worker("concurrency=4&prefetch=4&timeout=2500ms&maxAttempts=1");
    worker("concurrency=4&prefetch=4&timeout=2500ms&maxAttempts=1");
    rig.publish("first", "\"first\"");
    awaitPause("rate limit");
    submitMany(7);
    awaitDone(8);

    List<Seen> seen = server.seen();
    assertThat(Duration.ofNanos(seen.get(1).nanos() - seen.get(0).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    assertThat(calls("first", "attempt || ' ' || outcome")).containsExactly("1 rate limit", "1 ok");
    assertThat(handedBack()).isZero();
    assertThat(rig.db.number("select count(distinct worker) from waybill.call")).isEqualTo(2);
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
    PausedModel paused = awaitPause("quota");
    assertThat(paused.until()).isAfter(paused.since().plusSeconds(3599));

    server.answer(StandIn::echo);
    assertThat(new Cli(rig).run("resume", "--model", "other").err())
        .contains("no model or service 'other'");
    assertThat(server.count()).as("the job and one probe").isEqualTo(2);
    assertThat(new Cli(rig).run("resume", "--model", "m").orFail()).contains("m is resumed");
    assertThat(waiting.join().out()).contains("1 done");
    assertThat(failures()).isZero();
  }

  @Test
  void refusalInWordsNeverSeenPausesTheModelAndOnlyProbesGoOutUntilItEnds() {
    set("probeInterval", "1s");
    server.answer(request -> StandIn.error(400, "invalid_request_error", "The jar is empty"));
    worker("concurrency=2&maxAttempts=1");
    worker("concurrency=2&maxAttempts=1");
    submitMany(60);
    PausedModel paused = awaitPause("refused");
    // A job's trial would only come on a slow machine, and has a test of its own.
    rig.db.execute("update waybill.target set trial_at = 'infinity'");
    awaitNoConsumer();
    awaitRequests(server.count() + 2);

    assertThat(paused.reason()).isEqualTo("HTTP 400: The jar is empty");
    assertThat(paused.queues()).containsExactly(rig.queue);
    assertThat(rig.db.number("select count(*) from waybill.calls where id is not null"))
        .isLessThanOrEqualTo(4);
    assertThat(
            probes(
                "coalesce(started_at - lag(started_at) over (order by started_at) >= '1s', true)"))
        .as("one at a time for all workers")
        .hasSizeGreaterThan(2)
        .containsOnly("t");
    assertThat(handedBack()).as("of a backlog of 60").isLessThan(20);

    server.answer(StandIn::echo);
    awaitDone(60);
    assertThat(failures()).isZero();
    assertThat(reports().paused()).isEmpty();
    assertThat(probes("concat_ws(' ', queue, model, outcome, trim_scale(cost))"))
        .startsWith(rig.queue + " small rejected 0")
        .endsWith(rig.queue + " small ok 0.0004");
    assertThat(used(rig.queue).calls()).isEqualTo(server.count());
  }

  @Test
  void mendedKeyIsNoticedWithNoJobWaitingAndAtOnceAfterARestart() throws Exception {
    Answer wrongKey = StandIn.error(401, "invalid_api_key", "Wrong key");
    server.answer(request -> wrongKey);
    Application first = worker("");
    rig.publish("a", "{\"input\": \"a\"}");
    awaitPause("key");
    Operations.of(first.node()).control().cancel(rig.queue, List.of("a"), "test");
    server.answer(StandIn::echo);
    Rig.eventually(() -> assertThat(reports().paused()).isEmpty());
    assertThat(server.seen()).extracting(Seen::uri).containsOnly("/v1/embeddings");

    server.answer(
        request ->
            request.headers().getFirst("Authorization").equals("Bearer mended")
                ? StandIn.echo(request)
                : wrongKey.with("Retry-After", "3600"));
    rig.publish("b", "\"b\"");
    awaitPause("key");
    Operations.of(first.node()).control().cancel(rig.queue, List.of("b"), "test");
    first.close();
    set("key", "mended").worker("");
    Rig.eventually(() -> assertThat(reports().paused()).isEmpty());
    assertThat(server.seen()).filteredOn(seen -> !seen.isProbe()).hasSize(2);
  }

  @Test
  void serverThatIsDownAndThenFailsEverythingKillsNoJob() {
    set("probeInterval", "100ms");
    server.down();
    worker("concurrency=2&maxAttempts=1");
    submitMany(4);
    assertThat(awaitPause("down").reason()).startsWith("cannot connect to http://127.0.0.1:");
    awaitNoConsumer();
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
    assertThat(rig.job("second", "error"))
        .isEqualTo("model m (big) is paused (quota); `waybill status` says why");
    assertThat(calls("second", "outcome")).isEmpty();

    server.answer(StandIn::echo);
    awaitDone(3);
    assertThat(failures()).isZero();
  }

  @Test
  void modelThatTakesNoPlainPromptIsResumedByAGoodJobAndTheBadOneThenDies() throws Exception {
    set("probeInterval", "50ms");
    server.answer(
        request ->
            request.prompt().equals("good")
                ? StandIn.echo(request)
                : StandIn.error(400, "bad", "Send a picture"));
    worker("concurrency=1");
    publishLine("bad", "odd");
    awaitPause("refused");
    rig.db.execute("update waybill.target set trial_at = 'infinity'");
    publishLine("good", "odd");
    Rig.eventually(() -> assertThat(rig.events("good")).contains("postponed"));
    assertThat(new Cli(rig).run("show", rig.queue, "bad").orFail())
        .contains("the first to get through ends the pause");
    rig.db.execute("update waybill.target set trial_at = now()");

    rig.awaitState("good", "done");
    assertThat(failures()).isZero();

    rig.awaitState("bad", "dead");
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
    awaitNoConsumer();
    operations.control().resume(rig.queue);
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
    awaitNoConsumer();
    assertThat(unset.node().troubles()).isEmpty();

    set("url", server.url());
    worker("");
    awaitDone(5);
    assertThat(failures()).isZero();
    assertThat(reports().paused()).isEmpty();
  }

  private void awaitRunning(int count) {
    Rig.eventually(() -> assertThat(rig.count("running")).isEqualTo(count));
  }
}

package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.call.model.StandIn.Seen;
import io.waybill.cli.Cli;
import io.waybill.ledger.models.CallReports.PausedModel;
import io.waybill.ops.Operations;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What is no job's fault holds every worker, and costs the jobs nothing. */
class PauseIT extends ModelRig {
  @Test
  void rateLimitHoldsEveryWorkerAndSpendsNeitherAttemptNorTimeout() throws Exception {
    server.answer(
        request -> request.number() == 1 ? StandIn.rateLimit(3000) : StandIn.echo(request));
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
    assertThat(
            rig.db.number(
                "select count(*) from waybill.call, waybill.model m"
                    + " where started_at - m.resumed_at between '0s' and '999ms'"))
        .as("calls in the first second after the hold")
        .isBetween(1L, 3L);
  }

  @Test
  void longRateLimitLeavesTheBacklogOnTheBrokerAndIsToldToWhoeverWaits() {
    server.answer(request -> StandIn.rateLimit(3_600_000));
    Operations operations = Operations.of(worker("").node());
    Cli cli = new Cli(rig);
    var waiting =
        CompletableFuture.supplyAsync(
            () -> cli.feed("{\"id\": \"a\", \"messages\": []}", "submit", rig.queue, "--wait"));

    Rig.eventually(() -> assertThat(cli.err()).contains("model m is paused: HTTP 429: Slow down"));
    awaitNoConsumer();
    assertThat(server.count()).isEqualTo(1);
    assertThat(failures()).isZero();
    operations.control().cancel(rig.queue, List.of("a"), "test");
    assertThat(waiting.join().out()).contains("1 cancelled");
  }

  @Test
  void restartedWorkerTriesALongHoldOnce() {
    server.answer(request -> StandIn.rateLimit(3_600_000));
    Application first = worker("concurrency=1");
    submitMany(3);
    awaitPause("rate limit");
    first.close();

    Application second = worker("concurrency=1");
    awaitRequests(2);
    awaitNoConsumer();
    second.close();
    assertThat(server.count()).isEqualTo(2);

    server.answer(StandIn::echo);
    worker("");
    awaitDone(3);
    assertThat(failures()).isZero();
  }

  @Test
  void workerThatIsOlderThanALongHoldKeepsToIt() throws Exception {
    String other = rig.anotherQueue();
    rig.start(routes -> routes.from("waybill:" + other).to("waybill-model:m"));
    server.answer(request -> StandIn.rateLimit(3_600_000));
    worker("");
    submitMany(1);
    awaitPause("rate limit");

    rig.db.column("select waybill.submit(?, 'late', '\"late\"')", other);
    Rig.eventually(() -> assertThat(rig.events("late")).contains("postponed"));
    assertThat(server.count()).isEqualTo(1);
  }

  @Test
  void emptyAccountPausesTheModelAndOnlyProbesGoOutUntilItIsFilled() {
    set("probeInterval", "700ms");
    server.answer(request -> StandIn.noQuota());
    worker("concurrency=2&maxAttempts=1");
    worker("concurrency=2&maxAttempts=1");
    submitMany(60);
    PausedModel held = awaitPause("quota");
    awaitNoConsumer();
    awaitRequests(server.count() + 2);

    assertThat(held.reason()).isEqualTo("HTTP 429: The account has no credit");
    assertThat(held.queues()).containsExactly(rig.queue);
    assertThat(rig.db.number("select count(*) from waybill.call where not probe"))
        .isLessThanOrEqualTo(4);
    assertThat(
            rig.db.column(
                "select started_at - lag(started_at) over (order by started_at) >= '700ms'"
                    + " from waybill.call where probe offset 1"))
        .containsOnly("t");
    assertThat(handedBack()).as("of a backlog of 60").isLessThan(8 + 4L * server.count());

    server.answer(StandIn::echo);
    awaitDone(60);
    assertThat(failures()).isZero();
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void serverThatIsDownAndThenFailsEverythingKillsNoJob() {
    set("probeInterval", "300ms");
    server.down();
    worker("concurrency=2&maxAttempts=1");
    submitMany(4);
    assertThat(awaitPause("down").reason()).startsWith("cannot connect to http://127.0.0.1:");
    server.answer(
        request ->
            switch (request.number()) {
              case 1 -> StandIn.error(503, "unavailable_error", "Loading model");
              case 2 -> StandIn.error(307, "", "").with("Location", server.url() + "/elsewhere");
              case 3 -> StandIn.error(401, "invalid_api_key", "Wrong key");
              default -> StandIn.echo(request);
            });
    server.up();
    awaitDone(4);

    assertThat(failures()).isZero();
    assertThat(server.seen()).hasSize(7).extracting(Seen::uri).containsOnly("/v1/chat/completions");
  }

  @Test
  void fiveFreshJobsFailingInARowMeanAnOutageButOneBadJobStillEnds() throws Exception {
    set("probeInterval", "300ms");
    AtomicBoolean broken = new AtomicBoolean(true);
    server.answer(
        request ->
            broken.get() || request.prompt().equals("j0")
                ? StandIn.error(500, "server_error", "Oops")
                : StandIn.echo(request));
    worker("concurrency=1&maxAttempts=3&backoff=10ms");
    submitMany(12);
    awaitPause("down");
    broken.set(false);
    awaitDone(11);
    rig.awaitState("j0", "dead");

    assertThat(
            rig.db.number(
                "select count(*) from waybill.call where outcome = 'failed' and not probe and id <> 'j0'"))
        .isEqualTo(4);
  }

  @Test
  void outageThatAnswers500Or504CostsEachJobOneAttemptInItsFirstHour() {
    set("probeInterval", "100ms");
    server.answer(request -> StandIn.error(request.number() % 2 == 0 ? 500 : 504, "", "Oops"));
    worker("concurrency=1&maxAttempts=2&backoff=1s");
    submitMany(5);
    awaitRequests(8);
    assertThat(rig.count("dead")).isZero();
    assertThat(failures()).isEqualTo(5);

    // By now the jobs themselves are the likelier cause, and they must come to an end.
    rig.db.execute("update waybill.model set held_since = held_since - interval '1 hour'");
    Rig.eventually(() -> assertThat(rig.count("dead")).isPositive());
  }

  @Test
  void probeThatGetsA500SpendsTheAttemptOfAJobThatHasPaidForACall() throws Exception {
    set("probeInterval", "100ms");
    server.answer(
        request ->
            request.prompt().equals("a") ? StandIn.echo(request) : StandIn.error(500, "", "Oops"));
    String goDown =
        "update waybill.model"
            + " set hold = 'down', hold_reason = 'HTTP 500', held_since = now(), held_until = now()";
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri("maxAttempts=2&backoff=100ms"))
                    .to("waybill-model:m")
                    .process(exchange -> rig.db.execute(goDown))
                    .to("waybill-model:m")));
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "dead");

    assertThat(calls("a", "outcome")).containsExactly("ok", "failed", "ok", "failed");
  }

  @Test
  void forbiddenKeyCostsNoJobAnAttemptButAJobThatAloneIsForbiddenEnds() {
    set("probeInterval", "300ms");
    AtomicBoolean revoked = new AtomicBoolean(true);
    server.answer(
        request ->
            revoked.get() || request.prompt().equals("j0")
                ? StandIn.error(403, "forbidden", "Not allowed")
                : StandIn.echo(request));
    worker("concurrency=1&maxAttempts=2&backoff=10ms");
    submitMany(3);
    Rig.eventually(() -> assertThat(calls("j0", "outcome")).hasSizeGreaterThan(1));
    assertThat(failures()).isZero();

    revoked.set(false);
    awaitDone(2);
    rig.awaitState("j0", "dead");

    assertThat(rig.job("j0", "error")).contains("HTTP 403: Not allowed");
    assertThat(calls("j0", "outcome")).endsWith("key", "rejected", "rejected");
    assertThat(failures()).isEqualTo(2);
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void probeOfAServerThatIsDownKeepsToTheTimeThatItNames() {
    server.down();
    worker("");
    submitMany(1);
    awaitPause("down");
    server.answer(request -> StandIn.error(503, "", "Maintenance").with("Retry-After", "600"));
    server.up();
    Rig.eventually(() -> assertThat(calls("j0", "status")).contains("503"));

    PausedModel held = awaitPause("down");
    assertThat(held.until()).isAfter(held.since().plusSeconds(599));
    assertThat(failures()).isZero();
  }

  @Test
  void budgetStopsNewCallsUntilTheNextDay() {
    set("dailyBudget", "0.002");
    worker("concurrency=2");
    submitMany(9);
    PausedModel held = awaitPause("budget");
    awaitNoConsumer();

    assertThat(held.reason()).isEqualTo("its daily budget of 0.002 is spent");
    assertThat(server.count()).as("five calls, and one more in flight").isBetween(5, 6);
    rig.db.execute("update waybill.model set day = day - 1");
    awaitDone(9);
    assertThat(server.count()).isEqualTo(9);
    assertThat(failures()).isZero();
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
  void jobThatHasPaidForOneCallWaitsOutAPauseRatherThanPayAgain() throws Exception {
    set("probeInterval", "300ms");
    server.answer(request -> request.number() == 2 ? StandIn.noQuota() : StandIn.echo(request));
    use(rig.start(routes -> routes.from(rig.uri("")).to("waybill-model:m").to("waybill-model:m")));
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "result_text")).isEqualTo("\"re: re: a\"");
    assertThat(calls("a", "outcome")).containsExactly("ok", "quota", "ok");
  }

  @Test
  void probeDoesNotWaitForASlowJobToEnd() throws Exception {
    set("probeInterval", "300ms");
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

package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.RetryLater;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.builder.AggregationStrategies;
import org.junit.jupiter.api.Test;

/**
 * Tenants' and groups' budgets, and priority at a model's limit. A call costs 0.0004, and is
 * estimated at 0.01.
 */
class BudgetIT extends ModelRig {
  private final List<String> began = new CopyOnWriteArrayList<>();

  @Test
  void onlyTheTenantOverItsBudgetWaitsAndGoesOnWhenItIsRaisedOrTheDayTurns() {
    counted("concurrency=4");
    assertThat(cli("budget", "--tenant", "A", "0.002").out()).contains("tenant A is 0.002");
    submit("a", 100, "--tenant", "A");
    awaitWaiting(95);
    submit("b", 20, "--tenant", "B");
    submit("p", 5);
    awaitDone(30);

    assertThat(server.count()).isEqualTo(30);
    assertThat(failures()).isZero();
    assertThat(began)
        .as("each ran as far as its call, and few did so twice")
        .hasSizeBetween(125, 175);
    assertThat(cli("show", rig.queue, "a99").out())
        .contains("the daily budget of the tenant A is spent");
    assertThat(cli("budget").out()).containsPattern("tenant A +0.002 a day +0.002 +95");
    assertThat(cli("status").code()).isZero();

    cli("budget", "--tenant", "A", "0.004");
    awaitDone(35);
    awaitWaiting(90);
    rig.db.execute("update waybill.spend set day = day - 1 where key like '$tenant %'");
    // As if the next look, which is at midnight at the latest, had come.
    Rig.eventually(
        () -> {
          rig.db.execute(
              "update waybill.awaited set look_at = now()"
                  + " where look_at <= date_trunc('day', now(), 'UTC') + interval '24 hours'");
          assertThat(rig.count("done")).isGreaterThan(35);
        });
    awaitDone(45);
    awaitWaiting(80);
    cli("budget", "--tenant", "A", "none");
    awaitDone(125);
    assertThat(server.count()).isEqualTo(125);
    assertThat(rig.db.number("select max(attempts) from waybill.jobs")).isOne();
    assertThat(cli("usage", "--by", "tenant").out())
        .containsPattern("A +100 .* 0.04 ")
        .containsPattern("B +20 .* 0.008 ")
        .containsPattern("\\(none\\) +5 ");
  }

  @Test
  void budgetForEveryTenantIsEachOnesOwnAndYieldsToOneThatIsSet() {
    counted("concurrency=2");
    cli("budget", "--tenant", "*", "0.0008");
    cli("budget", "--tenant", "big one", "0.002");
    cli("budget", "--tenant", "barred", "0");
    Stream.of("x", "y", "big one", "barred")
        .forEach(tenant -> submit(tenant, 6, "--tenant", tenant));
    awaitDone(9);
    awaitWaiting(15);

    assertThat(Cli.json(cli("budget", "--json")).get("budgets"))
        .extracting(each -> each.get("tenant").asText() + " " + each.get("waiting"))
        .containsExactly("* 0", "barred 6", "big one 1", "x 4", "y 4");
  }

  @Test
  void groupsBudgetCoversItsChildrenAndKeepsTheirCheckpoints() {
    String parts = rig.anotherQueue();
    use(
        rig.start(
            routes -> {
              routes
                  .from(rig.uri(""))
                  .setBody(routes.constant(List.of("x", "y")))
                  .to("waybill-map:" + parts);
              routes
                  .from("waybill:" + parts + "?concurrency=1")
                  .to("waybill-model:m")
                  .to("waybill-model:m");
            }));
    cli("budget", rig.queue, "--group", "trial run", "0.0012");
    submit("d", 1, "--group", "trial run");
    awaitWaiting(1);
    submit("e", 1, "--group", "other");
    rig.awaitState("other/e0", "done");
    assertThat(server.count()).isEqualTo(7);

    cli("budget", rig.queue, "--group", "trial run", "1");
    rig.awaitState("trial run/d0", "done");
    assertThat(server.count()).isEqualTo(8);
    assertThat(cli("groups").out()).containsPattern("trial run +100% +ended \\S+ +0.0016 ");
    assertThat(cli("usage", rig.queue, "--group", "other").out())
        .containsPattern(parts + " +m \\(small\\) +4 ");
    assertThat(cli("usage", "--by", "group").out())
        .containsPattern(rig.queue + " +trial run +4 .* 0.0016 ");
  }

  @Test
  void highEstimatesHoldCallsBackUntilTheirRealCostLeavesRoom() {
    server.answer(
        request -> {
          Thread.sleep(20);
          return StandIn.echo(request);
        });
    worker("concurrency=16");
    worker("concurrency=16");
    cli("budget", "--tenant", "A", "0.02");
    submit("a", 50, "--tenant", "A");
    awaitDone(50);

    assertThat(server.mostInFlight()).isLessThanOrEqualTo(2);
    assertThat(failures()).isZero();
  }

  @Test
  void tenantWhoseBudgetIsTakenByOneSlowCallLeavesTheSlotsToOthers() {
    CountDownLatch slow = new CountDownLatch(1);
    server.answer(
        request -> {
          if (request.number() == 1) {
            slow.await();
          }
          return StandIn.echo(request);
        });
    worker("concurrency=4");
    cli("budget", "--tenant", "A", "0.008");
    submit("a", 15, "--tenant", "A");
    awaitRequests(1);
    submit("b", 20, "--tenant", "B");
    awaitDone(20);
    assertThat(server.count()).isEqualTo(21);

    slow.countDown();
    cli("budget", "--tenant", "A", "1");
    awaitDone(35);
    assertThat(failures()).isZero();
  }

  @Test
  void callWhoseUsageIsUnknownCountsAtItsEstimate() {
    server.answer(
        request ->
            new StandIn.Answer(
                200,
                """
        {"choices": [{"finish_reason": "stop", "message": {"content": "yes"}}]}""",
                Map.of()));
    worker("concurrency=1");
    cli("budget", "--tenant", "A", "0.03");
    submit("a", 5, "--tenant", "A");
    awaitWaiting(2);

    assertThat(server.count()).isEqualTo(3);
  }

  @Test
  void callWithNoPriceIsNotSentUnderABudgetUntilAWorkerHasOne() throws Exception {
    set("inputPrice", "other=1").set("outputPrice", "other=1");
    Application unpriced = worker("");
    cli("budget", "--tenant", "A", "1");
    submit("a", 2, "--tenant", "A");
    submit("b", 1, "--tenant", "B");
    awaitDone(1);
    Rig.eventually(
        () ->
            assertThat(cli("show", rig.queue, "a1").out())
                .contains("tenant A needs a price", "small=PRICE in waybill.model.m.inputPrice"));
    assertThat(server.count()).isOne();
    awaitWaiting(2);
    assertThat(Cli.json(cli("budget", "--json")).at("/budgets/0/waiting").asInt()).isEqualTo(2);

    unpriced.close();
    set("inputPrice", "small=2").set("outputPrice", "small=10").worker("");
    awaitDone(3);
    assertThat(failures()).isZero();
  }

  @Test
  void urgentJobGetsTheNextTurnAtTheModelsLimit() {
    set("requestsPerMinute", "240");
    counted("concurrency=40");
    submit("p", 30);
    Rig.eventually(() -> assertThat(began).hasSize(30));
    submit("u", 1, "--priority", "high");
    rig.awaitState("u0", "done");

    assertThat(
            rig.db.number(
                """
        select count(*) from waybill.calls c, waybill.jobs u
        where u.id = 'u0' and c.started_at > u.started_at
          and c.started_at < (select started_at from waybill.calls where id = 'u0')"""))
        .isLessThanOrEqualTo(2);
    assertThat(rig.count("done")).isLessThan(28);
  }

  @Test
  void badAmountsAndFormsAreRefused() {
    rig.register("");
    Cli cli = new Cli(rig);
    assertThat(cli.run("budget", "--tenant", "A", "1,50").err())
        .contains("write a number such as 2.50");
    assertThat(cli.run("budget", "5").err()).contains("--tenant T AMOUNT");
    assertThat(cli.run("budget", "nowhere", "--group", "g", "5").err()).contains("unknown queue");
    assertThat(cli("budget").out()).contains("No budgets");
  }

  private void counted(String options) {
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri(options))
                    .process(exchange -> began.add(Rig.jobId(exchange)))
                    .to("waybill-model:m")));
  }

  private Child.Exit cli(String... arguments) {
    return new Cli(rig).run(arguments);
  }

  private void submit(String prefix, int count, String... options) {
    String lines =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    "{\"id\": \"%s%d\", \"max_tokens\": 1000, \"messages\": [{\"role\": \"user\", \"content\": \"hi\"}]}\n"
                        .formatted(prefix, i))
            .collect(Collectors.joining());
    Child.Exit exit =
        new Cli(rig)
            .feed(
                lines,
                Stream.concat(Stream.of("submit", rig.queue, "-"), Stream.of(options))
                    .toArray(String[]::new));
    assertThat(exit.code()).as(exit.err()).isZero();
  }

  @Test
  void branchThatMustWaitIsNotDroppedByTheSplitsOwnAggregationNorCaught() {
    String fallback = rig.anotherQueue();
    use(
        rig.start(
            routes -> {
              routes
                  .from(rig.uri(""))
                  .split(routes.constant(List.of("x", "y", "z")), AggregationStrategies.string(","))
                  .to("waybill-model:m");
              routes
                  .from("waybill:" + fallback)
                  .doTry()
                  .split(routes.constant(List.of("x", "y")))
                  .to("waybill-model:m")
                  .end()
                  .endDoTry()
                  .doCatch(RetryLater.class)
                  .setBody(routes.constant("plan B"));
            }));
    cli("budget", "--tenant", "A", "0.0004");
    rig.db.column("select waybill.submit(?, 'split', '1', tenant => 'A')", rig.queue);
    awaitWaiting(1);
    rig.db.column("select waybill.submit(?, 'caught', '1', tenant => 'A')", fallback);
    awaitWaiting(2);

    cli("budget", "--tenant", "A", "none");
    awaitDone(2);
    assertThat(calls("caught", "outcome")).containsExactly("ok", "ok");
    assertThat(calls("split", "outcome")).containsExactly("ok", "ok", "ok");
    assertThat(failures()).isZero();
  }
}

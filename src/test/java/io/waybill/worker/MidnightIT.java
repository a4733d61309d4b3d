package io.waybill.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.app.Application;
import io.waybill.call.batch.BatchProvider;
import io.waybill.cli.Cli;
import io.waybill.job.Priority;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.queues.Schedules;
import io.waybill.ops.Operations;
import io.waybill.runtime.Progress;
import io.waybill.support.Child;
import io.waybill.support.ClockedPostgres;
import io.waybill.support.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Real workers through the turn of a UTC day, by the clock of their database. The server's zone is
 * ahead of UTC, that of the JVM and its sessions is behind, and the JVM's clock is days off. A
 * direct call costs 0.0004.
 */
class MidnightIT {
  private static final TimeZone OWN_ZONE = TimeZone.getDefault();
  private static final Duration DAY = Duration.ofDays(1);
  private static ClockedPostgres server;

  @RegisterExtension final Rig rig = Rig.withNoLedger();
  private BatchProvider provider;
  private Application worker;
  private Instant midnight;

  @BeforeAll
  static void startServer() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
    server = new ClockedPostgres();
  }

  @AfterAll
  static void stopServer() {
    TimeZone.setDefault(OWN_ZONE);
    server.close();
  }

  /** Under the ten minutes after which a spent budget is looked at anyway. */
  @BeforeEach
  void beginAtSevenMinutesToMidnight() {
    midnight = server.goToMidnight(Duration.ofMinutes(-7));
    rig.db = server.freshDatabase();
    rig.set("waybill.db.url", rig.db.url());
    provider = rig.closeLater(new BatchProvider());
    for (String name : List.of("m", "capped")) {
      Map.of(
              "url",
              provider.url(),
              "key",
              BatchProvider.KEY,
              "model",
              "small",
              "inputPrice",
              "2",
              "outputPrice",
              "10")
          .forEach((setting, value) -> rig.set("waybill.model." + name + "." + setting, value));
    }
  }

  @Test
  void modelsAndTenantsBudgetsBeginAgainAtMidnightAndAGroupsDoesNot() {
    String capped = rig.anotherQueue();
    rig.set("waybill.model.capped.dailyBudget", "0.0004");
    worker =
        rig.start(
            routes -> {
              routes.from(rig.uri("concurrency=1")).to("waybill-model:m");
              routes.from("waybill:" + capped + "?concurrency=1").to("waybill-model:capped");
            });
    cli("budget", "--tenant", "A", "0.0004");
    cli("budget", "--tenant", "*", "0.0004");
    cli("budget", rig.queue, "--group", "g", "0.0004");
    submit(capped, null, null, "m1", "m2", "m3");
    submit(rig.queue, "A", null, "a1", "a2", "a3");
    submit(rig.queue, "B", null, "b1", "b2", "b3");
    submit(rig.queue, null, "g", "g1", "g2", "g3");
    awaitDoneAndWaiting(4, 8);

    turnTheDay();

    awaitDoneAndWaiting(7, 5);
    assertThat(callsBefore(midnight)).containsExactly("a", "b", "g", "m");
    assertThat(callsBefore(midnight.plus(DAY))).containsExactly("a", "a", "b", "b", "g", "m", "m");
    assertThat(new CallReports(worker.node().ledger()).paused())
        .extracting(CallReports.PausedModel::until)
        .containsExactly(midnight.plus(DAY));
    assertThat(usageByDay()).containsExactly(day(-1) + " 4 0.0016", day(0) + " 3 0.0012");

    worker.close();
    server.goTo(midnight.plus(DAY).plusSeconds(60));
    worker =
        rig.start(
            routes -> {
              routes.from(rig.uri("concurrency=1")).to("waybill-model:m");
              routes.from("waybill:" + capped + "?concurrency=1").to("waybill-model:capped");
            });

    awaitDoneAndWaiting(10, 2);
    assertThat(rig.db.column("select group_name from waybill.jobs where state = 'pending'"))
        .containsExactly("g", "g");
    assertThat(rig.db.number("select max(attempts) from waybill.jobs")).isOne();
  }

  @Test
  void callsAndBatchesThatAreOutAtMidnightCountOnceOnTheDayOfTheirStart() {
    var early = new CompletableFuture<Void>();
    var late = new CompletableFuture<Void>();
    rig.closeLater(() -> Stream.of(early, late).forEach(reply -> reply.complete(null)));
    provider.hold(true);
    provider.answer(
        request -> {
          Map.of("early", early, "late", late)
              .getOrDefault(request.prompt(), CompletableFuture.completedFuture(null))
              .join();
          return BatchProvider.echo(request);
        });
    String batched = rig.anotherQueue();
    worker =
        rig.start(
            routes -> {
              routes.from(rig.uri("")).to("waybill-model:m?maxTokens=1000");
              routes.from("waybill:" + batched).to("waybill-model:m?maxTokens=1000&batch=24h");
            });
    submit(batched, "A", "g", "batched");
    submit(rig.queue, "A", "g", "early", "late");
    Rig.eventually(
        () -> assertThat(outcomes()).containsExactly("batched", "in flight", "in flight"));
    cli("budget", "--tenant", "A", "1");
    cli("budget", batched, "--group", "g", "1");
    List<String> held = spent();
    assertThat(held).hasSize(3).allMatch(line -> line.matches("\\w+ (0\\.0\\d+), estimated \\1"));

    turnTheDay();

    String group = held.get(2);
    assertThat(spent()).containsExactly("model 0, estimated 0", "tenant 0, estimated 0", group);
    early.complete(null);
    awaitDoneAndWaiting(1, 0);
    assertThat(spent()).containsExactly("model 0, estimated 0", "tenant 0, estimated 0", group);

    submit(rig.queue, "A", null, "today");
    awaitDoneAndWaiting(2, 0);
    late.complete(null);
    Rig.eventually(() -> assertThat(provider.created()).hasSize(1));
    provider.finish();
    awaitDoneAndWaiting(4, 0);

    assertThat(spent())
        .containsExactly(
            "model 0.0004, estimated 0", "tenant 0.0004, estimated 0", "group 0.0002, estimated 0");
    assertThat(new CallReports(worker.node().ledger()).spendingByQueue())
        .extracting(spend -> spend.spentToday() + " of " + spend.cost())
        .containsExactlyInAnyOrder("0 of 0.0002", "0.0004 of 0.0012");
    assertThat(usageByDay()).containsExactly(day(-1) + " 3 0.001", day(0) + " 1 0.0004");
  }

  @Test
  void callThatAsksBeforeMidnightAndStartsAfterItCountsOnTheNewDay() throws SQLException {
    var ready = new CompletableFuture<Void>();
    // With a set rate, the first statement that the step sends is the one that starts its call.
    rig.set("waybill.model.m.requestsPerMinute", "6000");
    worker =
        rig.start(
            routes ->
                routes
                    .from(rig.uri(""))
                    .process(exchange -> ready.get())
                    .to("waybill-model:m?maxTokens=1000"));
    cli("budget", "--tenant", "A", "1");
    submit(rig.queue, "A", null, "a");
    rig.awaitState("a", "running");

    try (Connection otherWorker = rig.db.connect();
        Statement statement = otherWorker.createStatement()) {
      otherWorker.setAutoCommit(false);
      statement.execute("lock table waybill.model in exclusive mode");
      turnTheDay(() -> ready.complete(null));
      otherWorker.commit();
    }

    awaitDoneAndWaiting(1, 0);
    assertThat(usageByDay()).containsExactly(day(0) + " 1 0.0004");
    assertThat(spent()).containsExactly("model 0.0004, estimated 0", "tenant 0.0004, estimated 0");
  }

  @Test
  void tickAtMidnightComesOnceWithTwoWorkersAndWithNone() {
    String sameMoment = rig.anotherQueue();
    String ownMidnight = rig.anotherQueue();
    Map<String, String> schedules =
        Map.of(
            rig.queue,
            "cron=@daily",
            sameMoment,
            "cron=0 9 * * *&zone=Asia/Tokyo",
            ownMidnight,
            "cron=@daily&zone=Asia/Kathmandu");
    List<Application> workers = List.of(scheduling(schedules), scheduling(schedules));
    assertThat(rig.db.number("select count(*) from waybill.jobs")).isZero();

    turnTheDay();

    awaitDoneAndWaiting(2, 0);
    workers.forEach(Application::close);
    assertThat(ticks(rig.queue)).containsExactly(midnight);
    assertThat(ticks(sameMoment)).containsExactly(midnight);
    assertThat(ticks(ownMidnight)).isEmpty();

    Instant third = midnight.plus(DAY.multipliedBy(2));
    Instant inKathmandu = third.minus(Duration.ofMinutes(5 * 60 + 45));
    server.goTo(third.plusSeconds(60));
    worker = scheduling(schedules);

    awaitDoneAndWaiting(5, 0);
    assertThat(ticks(rig.queue)).containsExactly(midnight, third);
    assertThat(ticks(sameMoment)).containsExactly(midnight, third);
    assertThat(ticks(ownMidnight)).containsExactly(inKathmandu);
    assertThat(new Schedules(worker.node().ledger()).of(schedules::containsKey))
        .allMatch(each -> each.status().skipped() == 0)
        .extracting(each -> each.status().nextTick())
        .containsExactlyInAnyOrder(third.plus(DAY), third.plus(DAY), inKathmandu.plus(DAY));
  }

  /** The clock runs into the new day by itself, so that the workers see the moment come. */
  private void turnTheDay(Runnable... inItsLastSeconds) {
    server.goTo(midnight.minusSeconds(2));
    Stream.of(inItsLastSeconds).forEach(Runnable::run);
    Rig.eventually(() -> assertThat(server.now()).isAfter(midnight));
  }

  private Application scheduling(Map<String, String> schedules) {
    return rig.start(
        routes ->
            schedules.forEach(
                (queue, options) ->
                    routes.from("waybill:" + queue + "?" + options).process(exchange -> {})));
  }

  /** Each job's text is its id. */
  private void submit(
      String queue, @Nullable String tenant, @Nullable String group, String... ids) {
    Membership membership = Membership.of(group, null, tenant, Priority.NORMAL);
    Operations.of(worker.node())
        .submit(
            queue,
            Stream.of(ids)
                .map(
                    id ->
                        new Input(
                            new NewJob(id, ('"' + id + '"').getBytes(UTF_8)).tied(membership), id))
                .iterator(),
            "test",
            Progress.NONE);
  }

  private void awaitDoneAndWaiting(long done, long waiting) {
    String forBudgets =
        "select count(*) from waybill.jobs, waybill.wait_of(seq) w where w.kind like '%budget'";
    Rig.eventually(
        () ->
            assertThat(List.of(rig.count("done"), rig.db.number(forBudgets)))
                .containsExactly(done, waiting));
  }

  /** The first letters of their jobs' ids. */
  private List<String> callsBefore(Instant time) {
    return rig.db.column(
        "select left(id, 1) from waybill.calls where started_at < ? order by 1",
        time.atOffset(UTC));
  }

  private List<String> outcomes() {
    return rig.db.column("select outcome from waybill.calls order by 1");
  }

  private List<Instant> ticks(String queue) {
    return rig
        .db
        .column("select payload ->> 'tick' from waybill.jobs where queue = ? order by seq", queue)
        .stream()
        .map(Instant::parse)
        .toList();
  }

  /** What counts against the model today, and against each budget. */
  private List<String> spent() {
    List<String> lines = new ArrayList<>();
    for (CallReports.Spend model : new CallReports(worker.node().ledger()).spending(List.of())) {
      lines.add("model " + model.spentToday() + ", estimated " + model.estimatedToday());
    }
    for (JsonNode budget : Cli.json(cli("budget", "--json")).get("budgets")) {
      lines.add(
          "%s %s, estimated %s"
              .formatted(
                  budget.has("tenant") ? "tenant" : "group",
                  amount(budget.path("spent")),
                  amount(budget.path("estimated"))));
    }
    return lines;
  }

  /** Each day with its calls and their cost. */
  private List<String> usageByDay() {
    List<String> days = new ArrayList<>();
    for (JsonNode line : Cli.json(cli("usage", "--by", "day", "--json")).get("lines")) {
      days.add(
          line.get("day").asText()
              + " "
              + line.at("/usage/calls")
              + " "
              + amount(line.at("/usage/cost")));
    }
    return days;
  }

  private static String amount(JsonNode number) {
    return number.decimalValue().stripTrailingZeros().toPlainString();
  }

  private LocalDate day(int afterMidnight) {
    return LocalDate.ofInstant(midnight, UTC).plusDays(afterMidnight);
  }

  private Child.Exit cli(String... arguments) {
    Child.Exit exit = new Cli(rig).run(arguments);
    exit.orFail();
    return exit;
  }
}

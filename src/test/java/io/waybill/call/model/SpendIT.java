package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.call.model.StandIn.Answer;
import io.waybill.cli.Cli;
import io.waybill.http.Http;
import io.waybill.ledger.calls.CallReports;
import io.waybill.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;

class SpendIT extends ModelRig {
  @Test
  void spendBudgetAndPauseReachTheConsoleTheMetricsAndTheAlertRules() throws Exception {
    rig.set("waybill.http.port", "0");
    Http http = Http.of(set("dailyBudget", "0.0008").worker("concurrency=1"));
    submitMany(3);
    awaitPause("budget");
    CallReports.Totals used = used(null);

    Rig.eventually(
        () -> {
          Http.Answer overview = http.get("/api/overview");
          assertThat(overview.text("/models/0/hold/kind")).isEqualTo("budget");
          assertThat(overview.text("/models/0/spentToday")).isEqualTo("0.0008");
          assertThat(overview.text("/models/0/dailyBudget")).isEqualTo("0.0008");
        });
    assertThat(
            http.get("/api/queues/" + rig.queue + "/jobs/j0")
                .json()
                .at("/calls/0/cost")
                .decimalValue())
        .isEqualByComparingTo("0.0004");
    String metrics = http.get("/observe/metrics").body();
    assertThat(metrics)
        .contains(
            "waybill_model_tokens_total{direction=\"input\",model=\"m\"} " + used.inputTokens(),
            "waybill_model_tokens_total{direction=\"output\",model=\"m\"} " + used.outputTokens(),
            "waybill_model_cost_total{model=\"m\"} 8.0E-4",
            "waybill_model_held{hold=\"budget\",model=\"m\"} 1.0");
    String rules = Files.readString(Path.of("config/alerts.yaml"));
    assertThat(Pattern.compile("waybill_\\w+").matcher(rules).results().map(MatchResult::group))
        .isNotEmpty()
        .allSatisfy(name -> assertThat(metrics).contains("\n" + name + "{"));
  }

  @Test
  void budgetStopsNewCallsUntilTheNextDayAndUnknownUsageCountsAtItsEstimate() {
    // The estimate for each is about 0.001, from its 100 tokens.
    set("dailyBudget", "0.0025");
    server.answer(
        request ->
            new Answer(200, "{\"choices\": [{\"message\": {\"content\": \"a\"}}]}", Map.of()));
    worker("concurrency=2", "?maxTokens=100");
    submitMany(5);
    assertThat(awaitPause("budget").reason()).isEqualTo("its daily budget of 0.0025 is spent");
    awaitWaiting(2);
    assertThat(server.count()).isEqualTo(3);
    assertThat(new Cli(rig).run("resume", "--model", "m").err()).contains("paused by its settings");

    rig.db.execute("update waybill.model set day = day - 1");
    awaitDone(5);
    assertThat(server.count()).isEqualTo(5);
    assertThat(failures()).isZero();
  }

  @Test
  void jobsThatWaitedForYesterdaysBudgetWaitOnIfTheirModelIsNoLongerSetUp() {
    set("dailyBudget", "0.0001");
    Application first = worker("concurrency=1");
    submitMany(4);
    awaitPause("budget");
    awaitWaiting(3);
    first.close();
    rig.db.execute("update waybill.target set until = now()");

    set("url", "").set("key", "").worker("");
    awaitPause("unset");
    awaitWaiting(3);
  }

  @Test
  void budgetHoldsWhateverModelAJobNames() throws Exception {
    set("dailyBudget", "0.05");
    LambdaRouteBuilder route =
        routes ->
            routes
                .from(rig.uri("concurrency=1"))
                .choice()
                .when(routes.body().isEqualTo("big"))
                .toD("waybill-model:m?model=${body}")
                .otherwise()
                .to("waybill-model:m");
    Application plain = use(rig.start(route));
    rig.publish("step", "\"big\"");
    publishLine("line", "big");
    publishLine("cheap", "small");
    rig.awaitState("cheap", "done");
    assertThat(server.count()).isEqualTo(1);
    for (String id : List.of("step", "line")) {
      assertThat(new Cli(rig).run("show", rig.queue, id).orFail())
          .contains("needs a price for 'big'");
    }
    plain.close();

    set("inputPrice", "big=200, *=2").set("outputPrice", "big=1000, *=10");
    use(rig.start(route));
    awaitDone(3);
    assertThat(calls("line", "trim_scale(cost)")).containsExactly("0.04");
    publishLine("late", "tiny");
    Rig.eventually(
        () ->
            assertThat(rig.job("late", "error"))
                .contains("the daily budget of model m (tiny) is spent"));
    assertThat(server.count()).isEqualTo(3);
    assertThat(failures()).isZero();
  }
}

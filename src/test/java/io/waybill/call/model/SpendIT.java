package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.http.Http;
import io.waybill.ledger.models.CallReports;
import io.waybill.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SpendIT extends ModelRig {
  @Test
  void spendBudgetAndHoldReachTheConsoleTheMetricsAndTheAlertRules() throws Exception {
    rig.set("waybill.http.port", "0");
    Http http = Http.of(set("dailyBudget", "0.0008").worker("concurrency=1"));
    submitMany(3);
    awaitPause("budget");
    CallReports.Totals used = reports().usage(null, Duration.ofDays(1)).total();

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
}

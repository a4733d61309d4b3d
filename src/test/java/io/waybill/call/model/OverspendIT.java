package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import java.math.BigDecimal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each kind of budget, with replies that cost thirty times the first guess, or nothing. */
class OverspendIT extends ModelRig {
  private static final String DEAR = "0.0802";

  enum Budget {
    TENANT,
    GROUP,
    MODEL
  }

  @ParameterizedTest
  @EnumSource
  void budgetIsOvershotByAtMostFourCallsThoughACheapStepComesFirst(Budget budget) {
    server.answer(
        request -> {
          if (!request.prompt().equals("long")) {
            return StandIn.chat("long", "stop", 1, 1);
          }
          Thread.sleep(1000);
          return StandIn.chat("an essay", "stop", 100, 8000);
        });
    // With a rate of its own, no ramp holds the first calls back.
    set("requestsPerMinute", "600000");
    start(budget, "1", 2);
    submit(100);
    Rig.eventually(() -> assertThat(spent()).isGreaterThanOrEqualTo(BigDecimal.ONE));
    Rig.eventually(() -> assertThat(rig.count("running") + rig.count("queued")).isZero());

    assertThat(spent())
        .isLessThanOrEqualTo(new BigDecimal(DEAR).multiply(new BigDecimal(4)).add(BigDecimal.ONE));
    assertThat(failures()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void modelWhosePricesAreZeroRunsUnderASpentBudget(Budget budget) {
    set("inputPrice", "small=2, local=0").set("outputPrice", "small=10, local=0");
    start(budget, "0.0001", 1);
    submit(1);
    awaitDone(1);
    submit("paid", "{\"messages\": []}");
    awaitWaiting(1);

    submit("free", "{\"model\": \"local\", \"messages\": []}");
    rig.awaitState("g/free", "done");
    assertThat(rig.job("g/paid", "state")).isEqualTo("pending");
  }

  /** Two workers, whose route calls the model so many times. */
  private void start(Budget budget, String amount, int steps) {
    if (budget == Budget.MODEL) {
      set("dailyBudget", amount);
    }
    for (int worker = 0; worker < 2; worker++) {
      use(
          rig.start(
              routes -> {
                var route = routes.from(rig.uri("concurrency=64"));
                for (int step = 0; step < steps; step++) {
                  route.to("waybill-model:m");
                }
              }));
    }
    if (budget == Budget.TENANT) {
      new Cli(rig).run("budget", "--tenant", "A", amount).orFail();
    } else if (budget == Budget.GROUP) {
      new Cli(rig).run("budget", rig.queue, "--group", "g", amount).orFail();
    }
  }

  private void submit(int jobs) {
    rig.db.column(
        "select waybill.submit(?, n::text, '\"short\"', 'g', tenant => 'A') from generate_series(1, ?) n",
        rig.queue,
        jobs);
  }

  private void submit(String id, String json) {
    rig.db.column("select waybill.submit(?, ?, ?::jsonb, 'g', tenant => 'A')", rig.queue, id, json);
  }

  private BigDecimal spent() {
    return new BigDecimal(rig.db.column("select coalesce(sum(cost), 0) from waybill.calls").get(0));
  }
}

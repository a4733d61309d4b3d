package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.consume.QueueConsumer;
import io.waybill.http.Http;
import io.waybill.support.PostgresProxy;
import io.waybill.support.Rig;
import org.junit.jupiter.api.Test;

/** A deploy during which workers give one queue different options. */
class DisagreementIT extends ParkingRig {
  private static final String NEW =
      "ordered=true&tenantConcurrency=2&format=text&rate=50/s&cron=@yearly";
  private static final String NEW_OPTIONS = "t 2 text @yearly";
  private static final String OLD_OPTIONS = "f json";

  @Test
  void newOptionsReturnWhenAnOldWorkerThatRestartedHasStopped() {
    start("");
    start(NEW);
    rig.set("waybill.http.port", "0");
    Application restarted = start("");
    assertThat(options()).isEqualTo(OLD_OPTIONS);
    Rig.eventually(
        () ->
            assertThat(new Cli(rig).run("status").out())
                .contains(
                    ": its workers disagree on cron, format, ordered, rate, tenantConcurrency; it follows "));
    assertThat(
            Http.of(restarted)
                .get("/api/overview")
                .expect(200)
                .text("/queues/0/disagreement/options/0"))
        .isEqualTo("cron");
    rig.db.execute("update waybill.schedule set ticked_at = now() - interval '2 years'");

    restarted.close();
    Rig.eventually(() -> assertThat(options()).isEqualTo(NEW_OPTIONS));
    Rig.eventually(() -> assertThat(rig.count("done")).as("the tick that was missed").isOne());
  }

  @Test
  void theyReturnWhenItHasFallenSilentAndHoldWhenNoWorkerIsLeft() throws Exception {
    rig.set("waybill.lapse", "2s");
    Application newer = start(NEW);
    PostgresProxy line = rig.closeLater(new PostgresProxy(rig.db.url()));
    rig.set("waybill.db.url", line.url());
    start("");
    rig.set("waybill.db.url", rig.sql.url());
    Rig.eventually(() -> assertThat(status().path("disagreement").isObject()).isTrue());
    assertThat(options()).isEqualTo(OLD_OPTIONS);

    line.close();
    Rig.eventually(() -> assertThat(options()).isEqualTo(NEW_OPTIONS));
    assertThat(status().path("disagreement").isNull()).isTrue();
    newer.close();
    assertThat(options()).isEqualTo(NEW_OPTIONS);
  }

  private Application start(String options) {
    Application worker = rig.worker(options, exchange -> {});
    Rig.eventually(
        () -> assertThat(worker.node().consumers()).allMatch(QueueConsumer::isDescribed));
    return worker;
  }

  private JsonNode status() {
    return Cli.json(new Cli(rig).run("status", "--json")).at("/queues/0");
  }

  private String options() {
    String kept =
        rig.db
            .column("select concat_ws(' ', ordered, tenant_cap, format) from waybill.queue")
            .get(0);
    return (kept + " " + status().at("/schedule/cron").asText()).strip();
  }
}

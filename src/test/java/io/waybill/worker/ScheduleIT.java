package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.consume.QueueConsumer;
import io.waybill.http.Http;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Schedules;
import io.waybill.support.Rig;
import java.time.Instant;
import java.util.List;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.Test;

class ScheduleIT extends ParkingRig {
  @Test
  void racingWorkersRunEachTickOnceAndSkipThoseThatComeWhileTheLastIsUnfinished() {
    worker("cron=* * * * * ?", route -> route.to("waybill-await:go"));
    rig.set("waybill.http.port", "0");
    Http http = Http.of(worker("cron=* * * * * ?", route -> route.to("waybill-await:go")));
    awaitCount("parked", 1);
    String first = rig.db.column("select id from waybill.jobs").get(0);
    assertThat(first).isEqualTo("tick-" + rig.job(first, "payload ->> 'tick'"));
    Rig.eventually(() -> assertThat(schedule().path("skipped").asInt()).isGreaterThanOrEqualTo(2));
    assertThat(rows("job")).isEqualTo(1);
    assertThat(cli("show", first).out()).contains("by schedule", "a tick was skipped");
    assertThat(new Cli(rig).run("status").out())
        .containsPattern(
            ": next tick .*, by \\* \\* \\* \\* \\* \\? in UTC; last run tick-\\S+ is parked; skipped \\d+");

    assertThat(http.get("/api/overview").expect(200).text("/queues/0/schedule/nextTick"))
        .isGreaterThan(first.substring("tick-".length()));

    cli("signal", first, "go").orFail();
    Rig.eventually(() -> assertThat(rows("job")).isEqualTo(2));
    assertThat(
            rig.db.column(
                "select payload ->> 'tick' from waybill.jobs"
                    + " union all select detail from waybill.event where kind = 'skipped'"))
        .doesNotHaveDuplicates();
  }

  @Test
  void afterDowntimeOnlyTheLatestMissedTickRunsAndTheLatestWorkersScheduleCounts() {
    describe("cron=@yearly");
    rig.db.execute("update waybill.schedule set ticked_at = now() - interval '5 years'");
    String missed = schedule().path("nextTick").asText();
    assertThat(missed)
        .isEqualTo(
            rig.db.column("select extract(year from now() at time zone 'UTC')").get(0)
                + "-01-01T00:00:00Z");
    rig.submit("tick-" + missed, "\"a stranger with the tick's id\"");

    try (Ledger ledger = Ledger.on(rig.db.dataSource())) {
      Schedules schedules = new Schedules(ledger);
      Schedules.Reading seenByAnother = schedules.of(rig.queue::equals).get(0);
      Application worker = rig.worker("cron=@yearly", exchange -> {});
      awaitCount("done", 2);
      worker.close();
      assertThat(schedules.tick(seenByAnother)).isEqualTo(Schedules.Outcome.NONE);
      assertThat(schedules.tick(schedules.of(rig.queue::equals).get(0)))
          .as("before its time")
          .isEqualTo(Schedules.Outcome.NONE);
    }
    assertThat(rig.db.column("select result ->> 'tick' from waybill.jobs order by seq"))
        .containsExactly(null, missed);

    rig.db.execute("update waybill.schedule set ticked_at = now() - interval '5 years'");
    describe("cron=0 0 2 1 *");
    assertThat(Instant.parse(schedule().path("nextTick").asText())).isAfter(Instant.now());
    assertThat(rows("job")).as("the old schedule's missed tick is dropped").isEqualTo(2);
    describe("");
    assertThat(schedule().isNull()).isTrue();
  }

  @Test
  void timelineRecordsTwentySkipsAndTheScheduleCountsThemAll() {
    describe("cron=@yearly");
    rig.db.execute("update waybill.schedule set ticked_at = 'epoch'");
    rig.db.execute(
        "select waybill.tick(?, '@yearly', 'UTC', to_timestamp(n)) from generate_series(1, 31) n",
        rig.queue);
    assertThat(rig.events("tick-1970-01-01T00:00:01Z")).hasSize(20).containsOnly("skipped");
    assertThat(schedule().path("skipped").asInt()).isEqualTo(30);
  }

  @Test
  void cronAndZoneSurviveJavaAndYamlAndAMistakeFailsTheStart() {
    String cron = "0 */5 1,2 ? 1 FRI#2";
    String options = "?cron=" + cron + "&zone=Etc/GMT+5";
    String yaml =
        """
        - from:
            uri: "waybill:%s%s"
            steps: [log: a]
        - from:
            uri: waybill:%s
            parameters:
              cron: "%s"
              zone: Etc/GMT+5
            steps: [log: b]
        """
            .formatted(rig.anotherQueue(), options, rig.anotherQueue(), cron);
    rig.closeLater(
        Application.start(
            rig.settings(),
            getClass().getClassLoader(),
            List.of(ResourceHelper.fromString("ticks.camel.yaml", yaml)),
            List.of()));
    rig.worker(options.substring(1), exchange -> {});
    Rig.eventually(
        () ->
            assertThat(rig.db.column("select cron || ' in ' || zone from waybill.schedule"))
                .hasSize(3)
                .containsOnly(cron + " in Etc/GMT+5"));

    assertThatThrownBy(() -> rig.register("cron=0 2 * *"))
        .hasStackTraceContaining("it needs five fields");
    assertThatThrownBy(() -> rig.register("zone=UTC"))
        .hasStackTraceContaining("has a zone, which needs a cron");
  }

  private void describe(String options) {
    try (Application worker = rig.worker(options, exchange -> {})) {
      Rig.eventually(
          () -> assertThat(worker.node().consumers()).allMatch(QueueConsumer::isDescribed));
    }
  }

  private JsonNode schedule() {
    return Cli.json(new Cli(rig).run("status", "--json")).at("/queues/0/schedule");
  }
}

package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.Test;

/** Named sets of jobs, and the one job at their end. */
class GroupIT extends ParkingRig {
  private static final String TWO = "{\"id\": \"r1\"}\n{\"id\": \"r2\", \"fail\": true}";

  private final String ends = rig.anotherQueue();
  private final Gates gates = new Gates();
  private volatile boolean mended;

  private Application start() {
    return rig.start(
        routes -> {
          routes
              .from(rig.uri(""))
              .filter()
              .simple("${body[wait]}")
              .process(gates)
              .end()
              .process(
                  exchange -> {
                    if (!mended && exchange.getMessage().getBody(Map.class).containsKey("fail")) {
                      throw new PermanentFailure("bad");
                    }
                  })
              .setBody()
              .header(WaybillHeaders.GROUP);
          routes.from("waybill:" + ends).log("the end");
        });
  }

  @Test
  void idsBelongToTheirGroupAndEachGroupHasItsOwnResultsAndCounts() {
    start();
    assertThat(feed(TWO, "submit", "--group", "march", "--wait").code()).isEqualTo(1);
    assertThat(feed(TWO + "{\"id\": \"r3\"}", "submit", "--group", "march", "--wait").out())
        .contains("1 new, 2 already known");
    feed("{\"id\": \"r1\", \"other\": 1}", "submit", "--group", "april", "--wait").orFail();
    rig.submit("may/r1", "{}");

    assertThat(cli("results", "--group", "march").orFail())
        .isEqualTo("{\"id\":\"r1\",\"result\":\"march\"}\n{\"id\":\"r3\",\"result\":\"march\"}\n");
    assertThat(cli("list", "--group", "march", "--state", "dead").orFail())
        .contains("march/r2")
        .doesNotContain("r1");
    assertThat(cli("groups").orFail())
        .containsPattern("april +100% .* 1 done\n.* march +66% .* 2 done, 1 dead\n");
    assertThat(feed("{\"id\": \"r1\"}", "submit", "--group", "may").err())
        .contains("outside that group");
    assertThat(feed("{\"id\": \"march/r1\"}", "submit").err()).contains("by a group's job");
    assertThatThrownBy(
            () ->
                rig.db.column("select waybill.submit(?, 'r1', '{}', in_group => 'may')", rig.queue))
        .hasMessageContaining("outside that group");
    assertThat(feed("{}", "submit", "--group", "a/b").err()).contains("with no /");
    assertThat(cli("results", "--group", "may").err()).contains("there is no group 'may'");
  }

  @Test
  void thenComesOnceAtTheEndAgainAfterAReplayAndNotForASubmitThatAddsNothing() throws Exception {
    start();
    String jobs = TWO + "{\"id\": \"r3\", \"wait\": true}";
    feed(jobs, "submit", "--group", "g", "--then", ends).orFail();
    gates.awaitRun("g/r3");
    rig.awaitState("g/r1", "done");
    rig.awaitState("g/r2", "dead");
    Rig.eventually(() -> assertThat(rows("wait_note")).isZero());
    assertThat(cli("groups").orFail()).contains("33%", "1 running, 1 done, 1 dead; then " + ends);
    assertThat(notices()).isEmpty();

    try (Fault lost = rig.sql.loseCommitReply("waybill.end_waits()")) {
      cli("cancel", "--group", "g").orFail();
      lost.awaitHit();
    }
    Rig.eventually(() -> assertThat(notices()).containsExactly("g 1 1 1"));
    feed(jobs, "submit", "--group", "g", "--then", ends).orFail();
    assertThat(notices()).hasSize(1);

    mended = true;
    gates.open("g/r3");
    assertThat(cli("replay", "--group", "g").orFail()).startsWith("replayed 2 jobs");
    Rig.eventually(() -> assertThat(notices()).containsExactly("g 1 1 1", "g 3 0 0"));
    assertThat(rig.db.column("select payload ->> 'queue' from waybill.jobs where queue = ?", ends))
        .containsOnly(rig.queue);
  }

  @Test
  void everyFrontCanFillAGroupAndArmItAfterwardsAndAnEmptyOneEndsAtOnce() {
    Application worker = start();
    ProducerTemplate route = worker.context().createProducerTemplate();
    route.sendBodyAndHeaders(
        rig.uri(""),
        Map.of(),
        Map.of(WaybillHeaders.SUBMIT_GROUP, "route", WaybillHeaders.SUBMIT_ID, "a"));
    rig.db.column(
        "select waybill.submit(?, n::text, '{}', in_group => 'sql') from generate_series(1, 2) n",
        rig.queue);
    awaitCount("done", 3);
    assertThat(rig.job("route/a", "group_name")).isEqualTo("route");

    route.sendBodyAndHeaders(
        rig.uri(""),
        null,
        Map.of(WaybillHeaders.SUBMIT_GROUP, "route", WaybillHeaders.SUBMIT_THEN, ends));
    rig.db.column(
        "select waybill.submit(?, null, null, in_group => 'sql', then_queue => ?)",
        rig.queue,
        ends);
    Rig.eventually(
        () -> assertThat(notices()).containsExactlyInAnyOrder("route 1 0 0", "sql 2 0 0"));
    worker.close();

    cli("submit", "--group", "empty", "--then", ends).orFail();
    assertThat(notices()).contains("empty 0 0 0");
    assertThat(cli("submit", "--group", "x", "--then", "nowhere").err())
        .contains("unknown queue 'nowhere'");
    assertThat(cli("submit", "--then", ends).err()).contains("name the group too");
  }

  @Test
  void cancelAllTakesEveryUnfinishedJobAndLeavesTheDead() {
    Application worker = start();
    feed(TWO, "submit", "--wait");
    worker.close();
    feed("{} {} {}", "submit", "--group", "g").orFail();
    feed("{}", "submit", "--at", "1h").orFail();

    assertThat(cli("cancel").err()).contains("--all");
    assertThat(cli("cancel", "--all").orFail()).startsWith("cancelled 4 jobs");
    assertThat(rig.count("dead")).isEqualTo(1);
  }

  private List<String> notices() {
    return rig.db.column(
        "select concat_ws(' ', payload ->> 'group', payload -> 'done', payload -> 'dead', payload -> 'cancelled')"
            + " from waybill.jobs where queue = ? order by seq",
        ends);
  }
}

package io.waybill.http;

import static io.waybill.ops.access.Right.READ;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.Cli;
import io.waybill.support.Frame;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Why a tenant's or a group's jobs are late, and what they have cost. */
class CustomersIT extends HttpRig {
  @TempDir Path folder;

  @Test
  void tenantIsFoundWithItsJobsCapBudgetAndSpendAndItsQueueSaysThatTheyWait() {
    model();
    String other = rig.anotherQueue();
    start(
        routes -> {
          routes.from(rig.uri("tenantConcurrency=1")).to("waybill-model:m");
          routes.from("waybill:" + other).log("free");
        });
    http.put(jobs + "/a?tenant=acme%20inc", "\"one\"").expect(201);
    http.put("/api/queues/" + other + "/jobs/x?tenant=acme%20inc&wait=60s", "1").expect(201);
    http.put("/api/queues/" + other + "/jobs/y?tenant=acorn&wait=60s", "1").expect(201);
    finished("a");
    http.put("/api/tenants/acme%20inc/budget", "0.0004").expect(200);
    http.put(jobs + "/b?tenant=acme%20inc", "\"two\"").expect(201);
    String waits = "1 job of queue " + rig.queue + " waits for a budget";
    Rig.eventually(
        () ->
            assertThat(http.get(queue + "/overview").each("/obstacles", "/reason"))
                .containsExactly(waits));

    assertThat(http.get("/api/jobs?id=ac").each("/tenants", ""))
        .containsExactly("acme inc", "acorn");
    Http.Answer acme = http.get("/api/tenants/acme%20inc");
    assertThat(acme.each("/queues", "/tenantConcurrency")).containsExactlyInAnyOrder("1", "null");
    assertThat(
            acme.texts(
                "/waiting",
                "/spentToday",
                "/estimatedToday",
                "/dailyBudget",
                "/days/lines/0/usage/cost",
                "/obstacles/0/reason"))
        .containsExactly("1", "0.0004", "0", "0.0004", "0.0004", waits);
    assertThat(new Cli(rig).run("status", "--tenant", "acme inc").orFail())
        .contains(
            waits,
            "spent today: 0.0004, of a daily budget of 0.0004",
            acme.text("/days/lines/0/day"));

    Http ofOneQueue = with(READ);
    assertThat(ofOneQueue.get("/api/jobs?id=ac").each("/tenants", "")).containsExactly("acme inc");
    assertThat(ofOneQueue.get("/api/tenants/acme%20inc").texts("/queues/1", "/spentToday", "/days"))
        .containsExactly("", "null", "null");
    Http acorn = with("*", "acorn", READ);
    assertThat(acorn.get("/api/jobs?id=ac").each("/tenants", "")).containsExactly("acorn");
    assertThat(acorn.get("/api/tenants/acme%20inc").text("/tenant")).isEqualTo("acorn");
    assertThat(acorn.get("/api/overview").json().get("obstacles")).isEmpty();
  }

  @Test
  void costSaysThatItLeavesOutACallWhoseReplyNeverCame() {
    AtomicInteger calls = new AtomicInteger();
    model().answer(request -> calls.incrementAndGet() == 2 ? StubService.HANG_UP : CHAT);
    start(routes -> routes.from(rig.uri("backoff=1ms")).to("waybill-model:m"));
    assertThat(http.put(jobs + "/a?group=g&tenant=acme&wait=60s", "\"one\"").text("/costIsPartial"))
        .isEqualTo("false");
    assertThat(http.get(queue + "/groups/g").text("/costIsPartial")).isEqualTo("false");
    assertThat(http.get("/api/overview").text("/models/0/estimatedToday")).isEqualTo("0");

    Http.Answer retried = http.put(jobs + "/b?group=g&tenant=acme&wait=60s", "\"two\"");

    assertThat(retried.texts("/cost", "/costIsPartial", "/steps/0/costIsPartial"))
        .containsExactly("0.0004", "true", "true");
    assertThat(http.get(queue + "/groups/g").texts("/cost", "/costIsPartial"))
        .containsExactly("0.0008", "true");
    JsonNode acme = http.get("/api/tenants/acme").json();
    assertThat(acme.get("estimatedToday").decimalValue()).isPositive();
    assertThat(
            acme.get("spentToday")
                .decimalValue()
                .subtract(acme.get("estimatedToday").decimalValue()))
        .isEqualByComparingTo("0.0008");
    assertThat(http.get("/api/overview").json().at("/models/0/estimatedToday").decimalValue())
        .isPositive();
  }

  @Test
  void groupHasNoTimeLeftWhileNothingCanRunAndItsResultsComeWithItsFailures() throws Exception {
    CountDownLatch open = new CountDownLatch(1);
    start(
        "",
        exchange -> {
          if ("slow".equals(exchange.getMessage().getBody())) {
            open.await();
          }
          echo(exchange);
        });
    String group = queue + "/groups/g";
    http.lines()
        .post(
            jobs + "?group=g",
            "{\"id\": 1, \"state\": \"=NY\"}\n{\"id\": 2, \"fail\": \"torn, and blank\"}")
        .expect(201);
    http.get(group + "?wait=60s").expect(200);
    http.lines().post(jobs + "?group=g", "{\"id\": 3}").expect(201);
    http.put(jobs + "/4?group=g", "\"slow\"").expect(201);
    http.put(jobs + "/5?group=g&wait=60s", "{}").expect(201);
    assertThat(http.get(group).json().get("secondsLeft").isNumber()).isTrue();
    http.post(queue + "/pause", "").expect(200);
    assertThat(http.get(group).texts("/secondsLeft", "/endedAt")).containsExactly("null", "null");

    http.post(queue + "/cancel?group=g", "").expect(200);
    open.countDown();

    assertThat(http.get(group).texts("/percentDone", "/endedAt"))
        .containsExactly("60", http.get(jobs + "/g/4").text("/finishedAt"));
    Http.Answer csv = http.get(queue + "/results?group=g&all=true&format=csv").expect(200);
    assertThat(csv.body().substring(1).lines())
        .startsWith(
            "id,state,error,id_2,state_2",
            "1,done,,1,'=NY",
            "2,dead,\"torn, and blank\",,",
            "3,done,,3,",
            "4,cancelled,,,");
    Path file = folder.resolve("all.csv");
    new Cli(rig).run("results", rig.queue, "--group", "g", "--all", "-o", file.toString()).orFail();
    assertThat(file).hasContent(csv.body());
    assertThat(http.get(queue + "/results?format=xlsx").expect(200).body())
        .startsWith("PK")
        .contains("xl/workbook.xml");
    http.get(queue + "/results?format=xlsx&batch=true").expect(400);
  }

  @Test
  void queueSaysThatTheBrokerBlocksPublishersAndItsScheduleGivesItsLastRun() throws Exception {
    start("cron=*/1+*+*+*+*+*", this::echo);
    Rig.eventually(
        () ->
            assertThat(http.get("/api/queues").text("/queues/0/schedule/lastRun/state"))
                .isEqualTo("done"));

    rig.wire.blockConnectionOf(rig.wire.frames(Frame.Kind.PUBLISH).get(0), "low on memory");

    Rig.eventually(
        () ->
            assertThat(http.get("/api/overview").texts("/obstacles/0/by", "/obstacles/0/detail"))
                .containsExactly("alarm", "low on memory"));
    rig.wire.cut();
    Rig.eventually(() -> assertThat(http.get("/api/overview").json().get("obstacles")).isEmpty());
  }
}

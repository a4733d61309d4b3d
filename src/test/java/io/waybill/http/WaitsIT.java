package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import io.waybill.job.Limits;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Parked jobs, signals, children and groups over HTTP. */
class WaitsIT extends HttpRig {
  private final String ends = rig.anotherQueue();

  /**
   * A list is mapped, "ask" goes to a model, "wait" gives a signal's value, and the rest is echoed.
   */
  private void startWaiting() {
    model();
    use(
        rig.start(
            routes -> {
              routes
                  .from(rig.uri(""))
                  .choice()
                  .when(routes.body().isInstanceOf(List.class))
                  .to("waybill-map:" + rig.queue)
                  .when(exchange -> "ask".equals(exchange.getMessage().getBody()))
                  .to("waybill-model:m")
                  .when(exchange -> "wait".equals(exchange.getMessage().getBody()))
                  .to("waybill-await:go?timeout=1d")
                  .setBody(routes.header(WaybillHeaders.SIGNAL))
                  .otherwise()
                  .process(this::echo);
              routes.from("waybill:" + ends).log("the end");
            }));
  }

  @Test
  void familyShowsWhatItWaitsForAndOnlyATokenWithTheRightSignalsIt() {
    startWaiting();
    http.put(jobs + "/a?group=g", "[\"ask\", \"wait\"]").expect(201);
    Rig.eventually(
        () ->
            assertThat(
                    http.get("/observe/metrics").body().replace("queue=\"" + rig.queue + "\"", "Q"))
                .contains(
                    "waybill_jobs{Q,state=\"parked\"} 2.0",
                    "waybill_jobs{Q,state=\"done\"} 1.0",
                    "waybill_attempts_total{outcome=\"parked\",Q} 2.0",
                    "waybill_oldest_waiting_seconds{Q} 0.0"));

    assertThat(
            http.get(jobs + "/g/a")
                .texts("/state", "/group", "/parked/waitsFor", "/children/jobs/parked", "/cost"))
        .containsExactly("parked", "g", "children", "1", "0.0004");
    String child = jobs + "/" + http.get(jobs + "?state=parked").text("/items/1/id");
    assertThat(
            http.get(child)
                .texts("/group", "/parent/id", "/parent/index", "/parked/step", "/parked/name"))
        .containsExactly("null", "g/a", "1", "waybill-await:go", "go");

    String signal = child + "/signals/go";
    Http sender = with(Right.SIGNAL);
    with(Right.SUBMIT, Right.READ, Right.OPERATE).put(signal, "1").expect(403);
    sender.get(child).expect(403);
    sender.put(signal, "yes").expect(400);
    sender.put(signal, " ".repeat(Limits.MAX_SIGNAL_BYTES) + "1").expect(413);
    sender.put(child + "/signals/no%20spaces", "1").expect(400);
    sender.put(jobs + "/nobody/signals/go", "1").expect(404);
    sender.put(jobs + "/-/signals/other?id=g/a", "").expect(201);
    sender.put(signal, "{\"n\": 1}").expect(201);
    sender.put(signal, "{\"n\": 1.0}").expect(200);
    sender.put(signal, "2").expect(409);

    assertThat(finished("g/a").json().get("result")).hasToString("[\"a summary\",{\"n\":1}]");
    Http.Answer signalled = http.get(child);
    assertThat(signalled.texts("/parked", "/signals/0")).containsExactly("null", "go");
    assertThat(signalled.body()).containsPattern("signalled by token:\\S+ \\(go = \\{");
    assertThat(http.get(queue + "/groups/g").text("/cost")).isEqualTo("0.0004");
    sender.put(child + "/signals/late", "1").expect(409);
    assertThat(http.put(jobs + "/x%2Fsignals%2Fy", "1").expect(201).text("/id"))
        .isEqualTo("x/signals/y");
  }

  @Test
  void putCanWaitForTheResultIfItsTokenMayRead() {
    startWaiting();
    with(Right.SUBMIT).put(jobs + "/a?wait=60s", "1").expect(403);
    http.put(jobs + "/a?wait=6m", "1").expect(400);
    assertThat(rig.job("a", "state")).isNull();

    Http.Answer first = http.put(jobs + "/a?wait=60s&group=g", "[1, 2]").expect(201);
    assertThat(first.texts("/id", "/state", "/result/1")).containsExactly("g/a", "done", "2");
    assertThat(http.get(first.header("Location")).text("/id")).isEqualTo("g/a");
    assertThat(http.put(jobs + "/a?wait=60s&group=g", "[1, 2]").expect(200).text("/state"))
        .isEqualTo("done");
    assertThat(http.put(jobs + "/b?wait=50ms", "\"wait\"").expect(201).text("/finishedAt"))
        .isEqualTo("null");
    String large = "x".repeat(2 * RequestMemory.SMALL_BYTES);
    assertThat(http.put(jobs + "/c?wait=60s", '"' + large + '"').text("/result")).isEqualTo(large);
  }

  @Test
  void groupIsFollowedCancelledAndReplayedAndEachEndBringsOneJob() {
    startWaiting();
    String into = jobs + "?group=m%C3%A4rz&then=" + ends;
    String only = "?group=m%C3%A4rz";
    String group = queue + "/groups/m%C3%A4rz";
    String lines = "{\"id\": 1}\n{\"id\": 2, \"fail\": \"no\"}\n\"wait\"";
    with(Right.SUBMIT).lines().post(into, lines).expect(403);
    http.lines().post(jobs + "?then=" + ends, lines).expect(400);
    http.lines().post(jobs + "?group=g&then=nowhere", lines).expect(404);
    http.get(group).expect(404);
    assertThat(http.lines().post(into, lines).expect(201).text("/ids/0")).isEqualTo("märz/1");
    http.put(jobs + "/1?group=other", "\"wait\"").expect(201);
    Rig.eventually(
        () ->
            assertThat(
                    http.get(group + "?wait=10ms")
                        .texts("/percent", "/jobs/parked", "/then", "/armed"))
                .containsExactly("66", "1", ends, "true"));
    assertThat(http.get(jobs + only).json().get("items")).hasSize(3);
    Http.Answer latest = http.get(queue + "/groups?limit=1");
    assertThat(latest.text("/items/0/name")).isEqualTo("other");
    assertThat(
            http.get(queue + "/groups?after=" + latest.text("/next"))
                .texts("/items/0/name", "/next"))
        .containsExactly("märz", "null");

    var waiting = http.send("GET", group + "?wait=60s", BodyPublishers.noBody());
    Rig.eventually(
        () -> assertThat(http.get("/observe/metrics").body()).contains("waybill_http_waiters 1.0"));
    for (String tooMuch : List.of("", "?group=", "?all=false")) {
      http.post(queue + "/cancel" + tooMuch, "").expect(400);
    }
    http.post(queue + "/cancel?group=nobody", "").expect(404);
    assertThat(http.post(queue + "/cancel" + only, "").text("/changed")).isEqualTo("1");
    assertThat(waiting.join().texts("/percent", "/jobs/dead", "/jobs/cancelled"))
        .containsExactly("100", "1", "1");
    awaitEnds("1");

    mended = true;
    assertThat(http.post(queue + "/replay" + only, "").text("/changed")).isEqualTo("2");
    rig.awaitState("märz/2", "done");
    assertThat(http.post(queue + "/cancel?all=true", "").text("/changed")).isEqualTo("2");
    awaitEnds("1", "2");
    http.lines().post(jobs + "?group=empty&then=" + ends, "").expect(200);
    awaitEnds("1", "2", "0");
  }

  @Test
  void submitNamesItsTenantAndPriority() {
    start();
    http.put(jobs + "/a?tenant=ada&priority=high", "1").expect(201);
    http.lines().post(jobs + "?tenantField=who", "{\"id\": \"b\", \"who\": \"bo\"}").expect(201);
    http.post(jobs + "?tenantField=who", "{\"who\": \"cy\"}").expect(201);
    for (String bad :
        List.of(
            "priority=top",
            "tenant=",
            "tenant=*",
            "tenantField=absent",
            "tenant=ada&tenantField=who")) {
      assertThat(http.post(jobs + "?" + bad, "{\"who\": \"di\"}").status()).as(bad).isEqualTo(400);
    }

    assertThat(rig.db.column("select tenant || ' ' || priority from waybill.jobs order by seq"))
        .containsExactly("ada high", "bo normal", "cy normal");
  }

  private void awaitEnds(String... done) {
    Rig.eventually(
        () ->
            assertThat(
                    rig.db.column(
                        "select payload ->> 'done' from waybill.jobs where queue = ? order by seq",
                        ends))
                .containsExactly(done));
  }
}

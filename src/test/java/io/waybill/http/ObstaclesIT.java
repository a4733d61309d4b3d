package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import io.waybill.support.StubService;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a job and the overview say is in the way, and to whom. */
class ObstaclesIT extends HttpRig {
  @Test
  void jobSaysWhetherItsTenantsCapItsTimeOrItsQueueHoldsItUp() {
    Gates gates = new Gates();
    start("tenantConcurrency=1", gates);
    http.put(jobs + "/first?tenant=acme", "1").expect(201);
    gates.awaitRun("first");
    http.put(jobs + "/second?tenant=acme", "1").expect(201);
    http.put(jobs + "/later?at=2099-01-01T00:00:00Z", "1").expect(201);

    assertThat(obstacles(http, "first")).isEmpty();
    Rig.eventually(() -> assertThat(obstacles(http, "second")).containsExactly("cap"));
    assertThat(http.get(jobs + "/later").text("/obstacles/0/until"))
        .isEqualTo("2099-01-01T00:00:00Z");

    http.post(queue + "/pause", "{\"reason\": \"rival's import\"}").expect(200);
    Rig.eventually(() -> assertThat(obstacles(http, "second")).containsExactly("cap", "pause"));
    assertThat(http.get(jobs + "/second").body()).contains("rival's import");
    Http acme = http.as(token(List.of("*"), "acme"));
    Rig.eventually(() -> assertThat(obstacles(acme, "second")).containsExactly("cap", "pause"));
    assertThat(acme.get(jobs + "/second").body() + acme.get("/api/overview").body())
        .doesNotContain("rival");
    gates.open("first", "second");
  }

  @Test
  void jobThatWaitsForItsTenantsBudgetSaysWhenThatBeginsAgain() {
    startCalling();
    http.put("/api/tenants/acme/budget", "0").expect(200);
    http.put(jobs + "/a?tenant=acme&group=g", "1").expect(201);

    Rig.eventually(() -> assertThat(obstacles(http, "g/a")).containsExactly("budget"));
    assertThat(http.get(jobs + "/g/a").text("/obstacles/0/until")).endsWith("T00:00:00Z");
    assertThat(http.get(queue + "/overview?group=g").json().findValuesAsText("reason"))
        .contains("the daily budget of the tenant acme is spent");
  }

  @Test
  void runningJobWhoseOnlyWorkerWasKilledIsAWarningAtOnceAndAfterTheLapse() {
    rig.register("");
    rig.db.execute("select waybill.submit(?, 'a', '1')", rig.queue);
    rig.db.execute(
        "update waybill.live set state = 'running', dispatch_at = null, worker = 1, claim = 1, started_at = now()");
    rig.db.execute(
        """
        insert into waybill.worker
          (id, name, version, seen_at, alive_until, steady_since, claims, queues, waiting, troubles)
        values (1, 'killed', 9, now() - interval '2 hours', now() + interval '1 hour', now(), '{1}',
                array[?], '{0}', '{""}')""",
        rig.queue);
    Cli cli = new Cli(rig);
    assertThat(cli.run("status").orFail()).contains("it has stopped sending heartbeats (killed)");

    rig.db.execute("update waybill.worker set alive_until = now()");

    String warning = "no worker is alive for queue " + rig.queue + ": the next one will take back";
    assertThat(cli.run("status").orFail()).contains(warning);
    assertThat(cli.run("show", rig.queue, "a").orFail()).contains(warning);
  }

  @Test
  void tokenForOneOfTwoQueuesSeesOnlyThatQueuesPartOfTheirModel() {
    StubService stub = rig.closeLater(new StubService());
    stub.answer(request -> CHAT);
    String other = rig.anotherQueue();
    rig.set("waybill.model.m.url", stub.origin()).set("waybill.model.m.model", "small");
    rig.set("waybill.model.m.inputPrice", "2").set("waybill.model.m.outputPrice", "10");
    rig.set("waybill.model.m.dailyBudget", "77").set("waybill.http.port", "0");
    use(
        rig.start(
            routes ->
                Stream.of(rig.queue, other)
                    .forEach(each -> routes.from("waybill:" + each).to("waybill-model:m"))));
    for (String job :
        List.of(
            jobs + "/a", "/api/queues/" + other + "/jobs/b", "/api/queues/" + other + "/jobs/c")) {
      http.put(job + "?tenant=acme&wait=60s", "\"a page\"").expect(201);
    }
    rig.db.execute(
        "insert into waybill.target (key, name, model, pause, reason, paused_since)"
            + " values ('m large', 'm', 'large', 'unset', 'about b', now())");
    http.put(jobs + "/waits?tenant=acme&at=1h", "1").expect(201);
    rig.db.execute(
        "update waybill.live set wait_kind = 'pause', wait_key = 'm large', wait_since = now()");
    Http own = http.as(token(List.of(rig.queue), null));

    List<String> figures =
        List.of("inputTokens", "outputTokens", "cost", "spentToday", "dailyBudget");
    for (Http.Answer answer : List.of(own.get("/api/overview"), http.get(queue + "/overview"))) {
      assertThat(figures.stream().map(figure -> answer.text("/models/0/" + figure)))
          .containsExactly("100", "20", "0.0004", "0.0004", "null");
    }
    assertThat(http.get("/api/overview").text("/models/0/inputTokens")).isEqualTo("300");
    assertThat(own.get("/api/overview").body() + own.get(jobs + "/waits").body())
        .contains("is paused")
        .doesNotContain("about b", other);
    String told = http.as(token(List.of("*"), "acme")).get(jobs + "/waits").body();
    assertThat(told).contains("a model or a service is paused").doesNotContain("large");
    assertThat(own.get("/api/tenants").json().get("tenants"))
        .singleElement()
        .matches(acme -> acme.get("waiting").asInt() == 1 && acme.get("spentToday").isNull());
  }

  @Test
  void countsOfCausesAreExactThoughNotAllCausesAreListed() {
    start();
    String lines =
        IntStream.rangeClosed(1, 51)
            .mapToObj(n -> "{\"fail\": \"" + "x".repeat(n) + "\"}\n")
            .collect(Collectors.joining());
    http.lines().post(jobs + "?group=g", lines).expect(201);
    http.get(queue + "/groups/g?wait=60s").expect(200);

    Http.Answer causes = http.get(queue + "/causes?group=g");

    assertThat(causes.json().get("groups")).hasSize(50);
    assertThat(causes.text("/exact") + " " + causes.text("/complete")).isEqualTo("true false");
    http.post(queue + "/replay?diedBy=yesterday", "").expect(400);
  }

  private List<String> obstacles(Http client, String id) {
    return client.get(jobs + "/" + id).expect(200).json().get("obstacles").findValuesAsText("by");
  }

  private String token(List<String> queues, String tenant) {
    return Operations.of(worker.node())
        .access()
        .create(Servers.uniqueName("t"), queues, List.of(Right.READ), List.of(), tenant, "test")
        .token();
  }
}

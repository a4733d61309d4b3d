package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a token that was made with {@code --tenant} can see and do. */
class TenantTokenIT extends HttpRig {
  @Test
  void noCallShowsOrChangesAnotherTenantsJobsOrGroups() {
    start();
    http.put(jobs + "/secret?tenant=rival", "{\"fail\": \"a secret cause\"}").expect(201);
    http.put(jobs + "/secret-later?tenant=rival&at=1h", "1").expect(201);
    http.put(jobs + "/x?tenant=rival&group=secret", "\"secret\"").expect(201);
    http.put(jobs + "/secret-plain", "\"secret\"").expect(201);
    http.put("/api/tenants/rival/budget", "5").expect(200);
    http.put(queue + "/groups/secret/budget", "5").expect(200);
    List.of("secret", "secret/x", "secret-plain").forEach(this::finished);
    String states = "select id || ' ' || state || ' ' || attempts from waybill.jobs order by seq";
    List<String> before = rig.db.column(states);
    Http own = token("acme");

    for (var path : Contract.DOCUMENT.get("paths").properties()) {
      for (var call : path.getValue().properties()) {
        if (call.getKey().equals("parameters") || path.getKey().equals("/api/session")) {
          continue;
        }
        Stream<String> queries =
            Stream.of("", "?tenant=rival", "?group=secret", "?all=true", "?id=secret");
        for (String query : queries.toList()) {
          Http.Answer theirs = ask(own, call.getKey(), path.getKey() + query, "secret");
          Http.Answer nobodys = ask(own, call.getKey(), path.getKey() + query, "absent");
          if (!call.getValue().at("/security/0/bearer/0").asText().equals("submit")) {
            assertThat(timeless(theirs))
                .as(call.getKey() + " " + path.getKey() + query)
                .isEqualTo(timeless(nobodys).replace("absent", "secret"))
                .doesNotContain("rival", "cause\":");
          }
        }
      }
    }

    assertThat(rig.db.column(states)).containsAll(before);
    assertThat(rig.db.number("select count(*) from waybill.signal")).isZero();
    assertThat(
            own.get(jobs).body()
                + own.get(queue + "/results").body()
                + own.get(queue + "/groups").body()
                + own.get("/api/budgets").body())
        .doesNotContain("secret");
    Stream.of(queue + "/pause", queue + "/resume", "/api/models/m/resume")
        .forEach(path -> own.post(path, "").expect(403));
    own.put("/api/tenants/acme/budget", "100").expect(403);
    own.put(queue + "/groups/mine/budget", "100").expect(403);
  }

  @Test
  void itSubmitsAsItsTenantAndIsRefusedOthersIdsAndGroupsWithNothingMore() {
    start();
    http.put(jobs + "/taken?tenant=rival", "1").expect(201);
    http.put(jobs + "/x?tenant=rival&group=theirs", "1").expect(201);
    Http own = token("acme");

    own.put(jobs + "/a?tenant=rival", "1").expect(201);
    own.lines().post(jobs + "?tenantField=who", "{\"id\": \"b\", \"who\": \"rival\"}").expect(201);
    assertThat(rig.db.column("select tenant from waybill.jobs where id in ('a', 'b')"))
        .containsExactly("acme", "acme");
    assertThat(own.put(jobs + "/taken?wait=5s", "1").expect(409).body())
        .isEqualTo(own.put(jobs + "/taken", "2").expect(409).body())
        .doesNotContain("rival", "done");
    own.put(jobs + "/y?group=theirs", "1").expect(409);
    own.lines().post(jobs + "?group=theirs&then=" + rig.queue, "").expect(409);
    Http.Answer keyed = own.with("Idempotency-Key", "k").post(jobs, "1").expect(201);
    assertThat(token("third").with("Idempotency-Key", "k").post(jobs, "1").expect(201).text("/id"))
        .isNotEqualTo(keyed.text("/id"));
    token("fourth").put(jobs + "/" + keyed.text("/id") + "-guess", "1").expect(400);
    assertThat(own.put(jobs + "/z?group=g&then=nowhere", "1").expect(404).body())
        .doesNotContain(rig.queue);
    assertThat(own.get("/api/jobs?id=a").json().findValuesAsText("id")).containsExactly("a");
  }

  @Test
  void itSeesAndChangesItsOwnJobsCountsGroupsAndSpend() {
    startCalling();
    Http own = token("acme");
    http.put("/api/tenants/*/budget", "2.5").expect(200);
    http.put(jobs + "/theirs?tenant=rival", "1").expect(201);
    own.lines().post(jobs + "?group=mine", "{\"id\": \"a\"}\n{\"id\": \"b\"}").expect(201);
    finished("theirs");
    assertThat(own.get(queue + "/groups/mine?wait=60s").text("/cost")).isEqualTo("0.0008");

    assertThat(own.get("/api/overview").text("/queues/0/jobs/dead")).isEqualTo("2");
    assertThat(own.get("/api/overview").json().get("models")).isEmpty();
    assertThat(own.get(queue + "/causes").text("/examined")).isEqualTo("2");
    assertThat(own.get(jobs + "/mine/a").text("/tenant")).isEqualTo("acme");
    assertThat(own.get(queue + "/usage").text("/total/cost")).isEqualTo("0.0008");
    assertThat(own.get("/api/budgets").json().get("budgets"))
        .extracting(JsonNode::toString)
        .containsExactly("{\"tenant\":\"acme\",\"amount\":2.5,\"spent\":0.0008,\"waiting\":0}");
    assertThat(http.get(queue + "/usage?by=tenant").json().findValuesAsText("tenant"))
        .containsExactly("acme", "rival");
    assertThat(http.get(jobs + "?tenant=rival").json().findValuesAsText("id"))
        .containsExactly("theirs");

    mended = true;
    assertThat(own.post(queue + "/replay", "").text("/changed")).isEqualTo("2");
    assertThat(own.get(queue + "/groups/mine?wait=60s").text("/jobs/done")).isEqualTo("2");
    assertThat(own.get(queue + "/results").body().lines()).hasSize(2);
    assertThat(rig.job("theirs", "state")).isEqualTo("dead");
    assertThat(http.put("/api/tenants/*/budget", "null").expect(200).json().get("amount").isNull())
        .isTrue();
    http.put("/api/tenants/acme/budget", "-1").expect(400);
  }

  private Http.Answer ask(Http client, String method, String path, String name) {
    String url = path.replace("{queue}", rig.queue).replaceAll("\\{id}|\\{name}|secret", name);
    return client.send(method.toUpperCase(Locale.ROOT), url, BodyPublishers.noBody()).join();
  }

  private static String timeless(Http.Answer answer) {
    return answer.status() + answer.body().replaceAll("\"asOf\":\"[^\"]*\"", "");
  }

  private Http token(String tenant) {
    Child.Exit created =
        new Cli(rig)
            .run(
                "token",
                "create",
                tenant,
                "--queue",
                "*",
                "--rights",
                "submit,read,operate,signal",
                "--tenant",
                tenant,
                "--json");
    return http.as(Cli.json(created).get("token").asText());
  }
}

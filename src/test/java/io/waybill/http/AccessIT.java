package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.tokens.Tokens;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AccessIT extends HttpRig {
  @Test
  void everyCallNeedsATokenWithItsRightAndItsQueue() {
    String other = rig.anotherQueue();
    rig.set("waybill.http.port", "0");
    use(
        rig.start(
            routes -> {
              routes.from(rig.uri("")).process(this::echo);
              routes.from("waybill:" + other).process(this::echo);
            }));
    http.put(jobs + "/a", "1").expect(201);
    http.put("/api/queues/" + other + "/jobs/a2", "1").expect(201);
    Http elsewhere = token("elsewhere", other, "submit,read,operate,signal");
    List<String> rights = List.of("submit", "read", "operate", "signal");
    List<Http> holders = rights.stream().map(right -> token(right, rig.queue, right)).toList();

    for (var path : Contract.DOCUMENT.get("paths").properties()) {
      String url = path.getKey().replace("{queue}", rig.queue).replaceAll("\\{(id|name)}", "a");
      for (var call : path.getValue().properties()) {
        String method = call.getKey().toUpperCase(Locale.ROOT);
        if (method.equals("PARAMETERS")) {
          continue;
        }
        assertThat(status(Http.at(http.url()), method, url)).as(url).isEqualTo(401);
        assertThat(status(http.as("wb_guess"), method, url)).as(url).isEqualTo(401);
        int needed = rights.indexOf(call.getValue().at("/security/0/bearer/0").asText());
        for (int held = 0; needed >= 0 && held < rights.size(); held++) {
          assertThat(status(holders.get(held), method, url) == 403)
              .as("%s %s is forbidden to %s", method, url, rights.get(held))
              .isEqualTo(held != needed || url.matches("/api/tenants/.*/budget|.*/step"));
        }
        if (url.contains(rig.queue)) {
          assertThat(status(elsewhere, method, url)).as(url).isEqualTo(403);
        }
      }
    }

    for (String spanning : List.of("/api/queues", "/api/overview", "/api/jobs?id=a")) {
      assertThat(elsewhere.get(spanning).expect(200).body())
          .contains(other)
          .doesNotContain(rig.queue);
    }
    assertThat(token("early", "unborn", "read").get("/api/queues/unborn/jobs").expect(404).body())
        .doesNotContain(other);
  }

  @Test
  void revokeHoldsAtOnceEvenMidRequestAndCancelsOnlyThatTokensJobs() throws Exception {
    start();
    Cli cli = new Cli(rig);
    Http partner = token("partner", rig.queue, "submit,read");
    String secret = partner.headers().get("Authorization").substring("Bearer ".length());
    partner.put(jobs + "/done", "1");
    finished("done");
    partner.put(jobs + "/theirs?at=1h", "1").expect(201);
    http.put(jobs + "/ours?at=1h", "1").expect(201);
    var waiter = partner.send("GET", jobs + "/theirs?wait=60s", BodyPublishers.noBody());

    try (Socket slow =
        partner.open("PUT " + jobs + "/late", "Content-Length: 1", "Expect: 100-continue")) {
      assertThat(Http.nextHead(slow)).startsWith("HTTP/1.1 100");
      assertThat(cli.run("token", "revoke", "partner", "--cancel-jobs").orFail())
          .isEqualTo("partner is revoked; cancelled 1 job\n");
      slow.getOutputStream().write("1".getBytes(UTF_8));
      assertThat(Http.nextHead(slow)).startsWith("HTTP/1.1 401");
    }

    waiter.join().expect(401);
    assertThat(partner.get(jobs).expect(401).header("WWW-Authenticate")).startsWith("Bearer");
    assertThat(rig.db.column("select id || ' ' || state from waybill.jobs order by seq"))
        .containsExactly("done done", "theirs cancelled", "ours pending");
    assertThat(rig.db.column("select t::text || encode(hash, 'escape') from waybill.token t"))
        .noneMatch(row -> row.contains(secret.substring(3)));
    assertThat(cli.run("token", "list").orFail())
        .containsPattern("partner .* submit,read .* revoked")
        .doesNotContain(secret);
    token("partner", rig.queue, "read").get(jobs).expect(200);

    for (String mistake :
        List.of(
            "create partner --queue q --rights read",
            "create a:b --queue q --rights read",
            "create x --queue q --rights admin",
            "create x --rights read",
            "revoke nobody",
            "")) {
      Child.Exit exit = cli.run(("token " + mistake).split(" "));
      assertThat(exit.code()).as(mistake).isEqualTo(2);
      assertThat(exit.err()).hasLineCount(1);
    }
  }

  @Test
  void submitsQueueBehindAWaitingRevokeAndDoNotHoldUpAnOperator() {
    start();
    Http busy = token("busy", rig.queue, "submit");
    Ledger ledger = worker.node().ledger();
    String blocked =
        "select count(*) from pg_stat_activity where usename = user and wait_event = 'advisory'";
    CompletableFuture<Child.Exit> revoke;
    List<CompletableFuture<Http.Answer>> later = new ArrayList<>();
    try (Transaction earlierSubmit = ledger.begin()) {
      new Tokens(ledger).lock("busy");
      revoke = CompletableFuture.supplyAsync(() -> new Cli(rig).run("token", "revoke", "busy"));
      Rig.eventually(() -> assertThat(rig.db.number(blocked)).isEqualTo(1));
      for (int i = 0; i < 12; i++) {
        later.add(busy.send("PUT", jobs + "/" + i, BodyPublishers.ofString("1")));
      }
      // The revoke, and the submits behind it.
      Rig.eventually(() -> assertThat(rig.db.number(blocked)).isGreaterThan(1));
      http.post(queue + "/pause", "").expect(200);
    }

    revoke.join().orFail();
    later.forEach(submit -> submit.join().expect(401));
  }

  @Test
  void consoleLinkWorksOnceAndIsNoTokenItself() {
    start();
    Http link = link();
    link.get("/api/queues").expect(401);
    Http session = http.as(link.post("/api/session", "").expect(201).text("/token"));
    link.post("/api/session", "").expect(401);
    session.post("/api/session", "").expect(401);
    assertThat(session.get("/api/session").text("/name")).startsWith("console:");
    session.put(jobs + "/a", "1").expect(403);

    assertThat(status(session, "DELETE", "/api/session")).isEqualTo(200);
    session.get("/api/queues").expect(401);

    Http stale = link();
    Http old = http.as(link().post("/api/session", "").text("/token"));
    rig.db.execute("update waybill.token set expires_at = now() where kind <> 'api'");
    stale.post("/api/session", "").expect(401);
    old.get("/api/queues").expect(401);
  }

  @Test
  void otherSitesAndTheirNamesAreRefused() throws Exception {
    rig.set("waybill.http.names", "jobs.example.org, Other.example.org");
    start();
    http.with("Origin", "http://127.0.0.1:1").post(queue + "/pause", "").expect(403);
    http.with("Sec-Fetch-Site", "same-site").post(queue + "/pause", "").expect(403);
    assertThat(http.get("/api/queues").text("/queues/0/pausedAt")).isEqualTo("null");
    http.with("Origin", http.url()).post(queue + "/pause", "").expect(200);

    for (String path : List.of("/", "/observe/metrics", "/api/queues")) {
      assertThat(http.with("Host", "rebound.example.com").head("GET " + path))
          .startsWith("HTTP/1.1 421");
    }
    for (String name : List.of("other.example.org", "localhost:80", "[::1]:80", "worker")) {
      assertThat(http.with("Host", name).head("GET /"))
          .startsWith("HTTP/1.1 200")
          .contains("default-src 'none'", "frame-ancestors 'none'");
    }
    assertThat(http.head("GET /console/../Api.class")).startsWith("HTTP/1.1 404");
  }

  private Http link() {
    String url = new Cli(rig).run("console", "--url", http.url()).orFail().strip();
    assertThat(url).startsWith(http.url() + "/#/sign-in/");
    return http.as(url.substring(url.lastIndexOf('/') + 1));
  }

  private Http token(String name, String queueName, String rights) {
    Child.Exit created =
        new Cli(rig)
            .run("token", "create", name, "--queue", queueName, "--rights", rights, "--json");
    return http.as(Cli.json(created).get("token").asText());
  }

  private static int status(Http client, String method, String path) {
    return client.send(method, path, BodyPublishers.noBody()).join().status();
  }
}

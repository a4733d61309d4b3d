package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.WaybillHeaders;
import io.waybill.job.Limits;
import io.waybill.ledger.control.Interventions;
import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.io.ByteArrayInputStream;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ApiIT extends HttpRig {
  @Test
  void putStoresOnceAndTheResultComesBackExactly() {
    start();
    String payload = "{\"id\":{},\"big\":12345678901234567890.10,\"text\":\"a\\u0000é\"}";
    http.post(queue + "/pause", "").expect(200);

    Http.Answer first = http.put(jobs + "/a", payload).expect(201);
    assertThat(first.text("/state")).isEqualTo("queued");
    assertThat(first.header("Location")).isEqualTo(jobs + "/a");
    byte[] asSaved = (payload.replace(",", " ,\r\n") + "\r\n").getBytes(UTF_16);
    http.send("PUT", jobs + "/a", BodyPublishers.ofByteArray(asSaved)).join().expect(200);
    http.put(jobs + "/a", "{}").expect(409);
    assertThat(http.get(jobs + "/a").body()).contains("\"payload\":" + payload);
    assertThat(http.get(jobs + "/a?wait=50ms").expect(200).text("/state")).isEqualTo("queued");
    assertThat(http.put(jobs + "/later?at=1h&ttl=5m", "[1,2]").text("/state")).isEqualTo("pending");

    http.post(queue + "/resume", "").expect(200);
    Http.Answer job = finished("a");
    assertThat(job.body()).contains("\"result\":" + payload);
    assertThat(job.text("/timeline/0/actor")).isEqualTo("token:app");
    assertThat(http.get("/api/queues").text("/queues/0/jobs/done")).isEqualTo("1");
    assertThat(http.get(jobs + "/later").json().get("payload")).hasToString("[1,2]");
    assertThat(http.get("/openapi.json").expect(200).text("/openapi")).isEqualTo("3.1.0");
  }

  @Test
  void anyTextIsAnIdOverEitherProtocol() throws Exception {
    start();
    Http upgrading = new Http(http.url(), http.headers(), HttpClient.Version.HTTP_2);
    for (String id :
        List.of("a/b/../c", "x/replay", "..", "-", "1+1 %2F?#;", "名\n😀", "é".repeat(127))) {
      String path = Urls.job(rig.queue, id);
      assertThat(upgrading.put(path, "1").expect(201).text("/id")).isEqualTo(id);
      assertThat(http.get(path).expect(200).text("/id")).isEqualTo(id);
    }
    assertThat(http.get(jobs + "/x/replay").text("/id")).isEqualTo("x/replay");
    assertThat(http.get("/api/jobs?id=a/").json().findValuesAsText("id"))
        .containsExactly("a/b/../c");

    for (String bad :
        List.of(
            "x".repeat(256),
            "a%00",
            "%FF",
            "a?id=b",
            "-?id=",
            "-?id",
            "a?tll=1m",
            "a?ttl=5",
            "a?at=noon")) {
      http.put(jobs + "/" + bad, "1").expect(400);
    }
    assertThat(http.head("GET " + jobs + "/100%")).contains(" 400 ", "application/problem+json");
    http.get(jobs + "/nobody").expect(404);
    http.get("/api/queues/nowhere/jobs").expect(404);
    http.get("/api/nothing").expect(404);
    assertThat(http.get("/nothing").expect(404).header("Content-Type")).contains("problem+json");
    assertThat(http.get(queue + "/pause").expect(405).header("Allow")).isEqualTo("POST");
  }

  @Test
  void postTakesOneJobOrManyAndAMistakeStoresNone() {
    start();
    assertThat(http.post(jobs, "1").expect(201).text("/id"))
        .isNotEqualTo(http.post(jobs, "1").expect(201).text("/id"));
    Http keyed = http.with("Idempotency-Key", "k");
    assertThat(keyed.post(jobs, "1").expect(201).text("/id")).isEqualTo("k");
    keyed.post(jobs, "1").expect(200);
    keyed.post(jobs, "2").expect(409);

    String lines = "\uFEFF{\"id\":7}\r\n\r\n{}\r\n{}\r\n";
    assertThat(keyed.lines().post(jobs, lines).expect(201).json().get("ids"))
        .hasToString("[\"7\",\"k-2\",\"k-3\"]");
    assertThat(keyed.lines().post(jobs, lines).expect(200).text("/known")).isEqualTo("3");

    assertThat(http.lines().post(jobs, "{\"id\":\"new\"}\n{oops}").expect(400).text("/detail"))
        .startsWith("body:2:");
    http.lines().post(jobs, "{\"id\":\"new\"}\n{\"id\":7,\"other\":1}").expect(409);
    assertThat(http.post(jobs, "1\n2").expect(400).text("/detail"))
        .contains("application/x-ndjson");
    http.post(jobs, "").expect(400);
    http.lines().post(jobs, "1\n".repeat(100_001)).expect(413);

    List<String> paged = new ArrayList<>();
    for (String after = "0"; !after.equals("null"); ) {
      Http.Answer page = http.get(jobs + "?limit=4&order=newest&after=" + after).expect(200);
      paged.addAll(0, page.json().findValuesAsText("id"));
      after = page.text("/next");
    }
    List<String> all = http.get(jobs).json().findValuesAsText("id");
    assertThat(all).hasSize(6).endsWith("k", "7", "k-2", "k-3");
    assertThat(paged).containsExactlyInAnyOrderElementsOf(all).endsWith("k-3", "k-2", "7", "k");
    for (String bad :
        List.of("state=gone", "limit=0", "limit=99999999999", "after=-1", "order=up")) {
      http.get(jobs + "?" + bad).expect(400);
    }
  }

  @Test
  void oversizedBodyIsRefusedBeforeItIsSentAndTheLargestIsTaken() throws Exception {
    start(
        "format=bytes",
        exchange ->
            exchange.getMessage().setBody(exchange.getMessage().getBody(byte[].class).length));
    String announced = "Content-Length: " + (Limits.MAX_BYTES + 1);
    assertThat(http.head("PUT " + jobs + "/big", announced)).startsWith("HTTP/1.1 413");
    assertThat(http.head("PUT " + jobs + "/big", announced, "Expect: 100-continue"))
        .startsWith("HTTP/1.1 413");
    byte[] tooMany = new byte[Limits.MAX_BYTES + 1];
    http.send(
            "PUT",
            jobs + "/big",
            BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(tooMany)))
        .join()
        .expect(413);
    http.with("Content-Encoding", "gzip").put(jobs + "/big", "x").expect(415);

    http.send("PUT", jobs + "/big", BodyPublishers.ofByteArray(tooMany, 0, Limits.MAX_BYTES))
        .join()
        .expect(201);
    http.put(jobs + "/large", "é".repeat(600_000)).expect(201);
    assertThat(finished("large").text("/payload")).isEqualTo("é".repeat(600_000));
    rig.awaitState("big", "done");
    assertThat(rig.job("big", "result")).isEqualTo(Integer.toString(Limits.MAX_BYTES));
  }

  @Test
  void waitersOutlastADatabaseOutageAndEachHearsOfItsOwnJob() throws Exception {
    Gates gates = new Gates();
    start("concurrency=2", gates);
    http.put(jobs + "/a", "1").expect(201);
    http.put(jobs + "/b", "1").expect(201);
    var a = http.send("GET", jobs + "/a?wait=2m", BodyPublishers.noBody());
    var b = http.send("GET", jobs + "/b?wait=2m", BodyPublishers.noBody());
    awaitWaiters(2);

    try (Fault away = rig.sql.refuse()) {
      Rig.eventually(() -> http.get("/observe/health/ready").expect(503));
    }
    Rig.eventually(() -> http.get("/observe/health/ready").expect(200));

    gates.open("b");
    assertThat(b.join().expect(200).text("/state")).isEqualTo("done");
    awaitWaiters(1);
    gates.open("a");
    assertThat(a.join().expect(200).text("/state")).isEqualTo("done");
  }

  @Test
  void waitersHoldNoThreadOrConnectionAndAllHearOfTheResult() throws Exception {
    Gates gates = new Gates();
    start("", gates);
    http.put(jobs + "/slow", "1").expect(201);
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();

    List<Socket> waiters = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      waiters.add(rig.closeLater(http.open("GET " + jobs + "/slow?wait=2m")));
    }
    awaitWaiters(150);
    waiters.remove(0).close();
    awaitWaiters(149);
    assertThat(http.get(jobs + "/slow").expect(200).text("/state")).isNotEqualTo("done");
    assertThat(waiters.get(0).getInputStream().available()).isZero();
    assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(threads + 50);
    assertThat(rig.db.number("select count(*) from pg_stat_activity where usename = user"))
        .isLessThan(25);

    gates.open("slow");
    for (Socket waiter : waiters) {
      String length = Http.nextHead(waiter).replaceFirst("(?si).*content-length: (\\d+).*", "$1");
      assertThat(new String(waiter.getInputStream().readNBytes(Integer.parseInt(length)), UTF_8))
          .contains("result of slow");
    }
    http.get(jobs + "/slow?wait=6m").expect(400);

    http.put(jobs + "/stuck", "1").expect(201);
    gates.awaitRun("stuck");
    var atStop = http.send("GET", jobs + "/stuck?wait=2m", BodyPublishers.noBody());
    awaitWaiters(1);
    var stopping = CompletableFuture.runAsync(worker::close);
    assertThat(atStop.join().expect(200).text("/state")).isEqualTo("running");
    gates.open("stuck");
    stopping.join();
  }

  @Test
  void deadJobsAreReplayedOrCancelledByCauseAndTheTimelineSaysWho() {
    start();
    http.lines()
        .post(
            jobs,
            """
            {"id": "a", "fail": "page 12 is blank"}
            {"id": "b", "fail": "page 7 is blank"}
            {"id": "c", "fail": "no such file"}
            {"id": "d", "fail": "too long"}""")
        .expect(201);
    Rig.eventually(() -> assertThat(http.get(queue + "/causes").text("/examined")).isEqualTo("4"));
    assertThat(http.get(queue + "/causes").json().findValuesAsText("cause"))
        .containsExactly("page # is blank", "no such file", "too long");
    mended = true;

    assertThat(
            http.post(queue + "/replay", "{\"cause\":\"page # is blank\"}")
                .expect(200)
                .text("/changed"))
        .isEqualTo("2");
    http.post(queue + "/replay", "{\"casue\":\"too long\"}").expect(400);
    http.post(queue + "/cancel", "").expect(400);
    assertThat(
            http.post(queue + "/cancel", "{\"cause\":\"no such file\"}")
                .expect(200)
                .text("/changed"))
        .isEqualTo("1");
    assertThat(http.get(jobs + "?state=dead").json().findValuesAsText("id")).containsExactly("d");
    assertThat(finished("a").json().findValuesAsText("text")).contains("replayed by token:app");
    assertThat(finished("c").json().findValuesAsText("text")).contains("cancelled by token:app");

    assertThat(http.post(jobs + "/a/cancel", "").expect(200).text("/unchanged/a"))
        .isEqualTo("done");
    assertThat(http.post(jobs + "/c/replay", "").expect(200).text("/changed")).isEqualTo("1");
    assertThat(http.post(queue + "/replay", "").expect(200).text("/changed")).isEqualTo("1");
    Rig.eventually(
        () -> {
          var minutes = http.get("/api/overview").json().at("/queues/0/lastHour");
          assertThat(minutes).hasSize(60);
          assertThat(minutes.valueStream().mapToLong(each -> each.get("done").asLong()).sum())
              .isEqualTo(4);
          assertThat(minutes.valueStream().mapToLong(each -> each.get("failed").asLong()).sum())
              .isEqualTo(4);
        });
  }

  @Test
  void payloadThatIsNotJsonComesBackAsText() throws Exception {
    start();
    for (String broken : List.of("{\"a\":", "1 2", " ")) {
      String id = "broken" + broken.length();
      rig.publish(id, broken);
      rig.awaitState(id, "dead");
      assertThat(finished(id).text("/payload")).isEqualTo(broken);
      assertThat(finished(id).text("/payloadEncoding")).isEqualTo("text");
    }
  }

  @Test
  void scheduledJobsDoNotHideAWaitingOneAndACauseDoesNotCancelIt() {
    start();
    try (Fault away = rig.wire.refuse()) {
      http.lines().post(jobs + "?at=7d", "1\n".repeat(1001)).expect(201);
      assertThat(http.get("/api/queues").text("/queues/0/oldestWaitingSeconds")).isEqualTo("null");
      rig.db.execute("select waybill.submit(?, 'due', '1')", rig.queue);
      assertThat(http.get("/api/queues").json().at("/queues/0/oldestWaitingSeconds").isNumber())
          .isTrue();

      // As if it had been replayed since it was listed as dead.
      assertThat(
              new Interventions(worker.node().ledger())
                  .cancelDead(rig.queue, List.of("due"), "test"))
          .isEmpty();
      assertThat(rig.job("due", "state")).isEqualTo("pending");
    }
  }

  @Test
  void onlyAValidTraceContextReachesTheRoute() {
    start(
        "",
        exchange ->
            exchange.getMessage().setBody(exchange.getMessage().getHeader(WaybillHeaders.HEADERS)));
    String parent = "00-" + "ab".repeat(16) + "-" + "cd".repeat(8) + "-01";
    http.with("traceparent", parent).with("tracestate", "a=b").put(jobs + "/traced", "1");
    http.with("traceparent", parent.replace("ab", "00")).put(jobs + "/zeros", "1").expect(201);

    assertThat(finished("traced").json().get("result"))
        .hasToString("{\"traceparent\":\"" + parent + "\",\"tracestate\":\"a=b\"}");
    assertThat(finished("zeros").json().get("result")).isEmpty();
  }

  @Test
  void withoutTheBrokerAJobIsStoredAndNotCalledQueued() {
    start();
    try (Fault away = rig.wire.refuse()) {
      Http.Answer stored = http.put(jobs + "/a", "1").expect(201);
      assertThat(stored.text("/state")).isEqualTo("pending");
      assertThat(stored.json().get("trouble").isTextual()).isTrue();
    }
    assertThat(finished("a").text("/state")).isEqualTo("done");
  }

  @Test
  void portInUseFailsTheStartAndAStopFreesIt() throws Exception {
    start();
    rig.set("waybill.http.port", Integer.toString(URI.create(http.url()).getPort()));
    assertThatThrownBy(() -> rig.worker("", this::echo))
        .hasMessageContaining("cannot listen on 127.0.0.1:");

    worker.close();
    rig.worker("", this::echo);
    assertThat(http.head("GET /observe/health/live")).startsWith("HTTP/1.1 200");
  }

  private void awaitWaiters(int count) {
    Rig.eventually(
        () ->
            assertThat(http.get("/observe/metrics").body())
                .contains("waybill_http_waiters " + count + ".0"));
  }
}

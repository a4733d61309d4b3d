package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Jar;
import io.waybill.support.ReservedPort;
import io.waybill.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObserveIT extends HttpRig {
  @Test
  void readinessNamesWhatIsLostAndLivenessStays() throws Exception {
    start("", this::echo);
    try (Fault away = rig.wire.refuse()) {
      awaitDown("broker", "consumers");
    }
    awaitDown();

    try (Fault away = rig.sql.refuse()) {
      assertThat(http.put(jobs + "/a", "1").expect(503).header("Retry-After")).isEqualTo("2");
      awaitDown("database");
      assertThat(http.get("/observe/metrics").expect(200).body())
          .contains("waybill_ready{check=\"database\"} 0.0")
          .doesNotContain("waybill_jobs");
    }
    awaitDown();
    http.put(jobs + "/a", "1").expect(201);

    // Deleting the queue cancels the consumer, and one of another type cannot be declared again.
    try (Fault slowed = rig.wire.holdAll()) {
      rig.amqp.queueDelete(rig.queue);
      rig.amqp.queueDeclare(rig.queue, true, false, false, null);
    }
    awaitDown("consumers");
    assertThat(http.get("/observe/health/ready").text("/checks/2/message")).contains(rig.queue);
  }

  @Test
  void workerIsNotReadyWhileItsStopWaitsForARunningJob() throws Exception {
    Gates gates = new Gates();
    start(routes -> routes.from(rig.uri("")).process(gates));
    http.put(jobs + "/a", "1").expect(201);
    gates.awaitRun("a");
    awaitDown();

    var stop = CompletableFuture.runAsync(worker::close);
    try {
      awaitDown("consumers");
    } finally {
      gates.open("a");
    }

    stop.join();
    rig.awaitState("a", "done");
  }

  @Test
  void workerThatIsStillStartingDoesNotCallItsQueueUnknown() throws Exception {
    Http early;
    try (ReservedPort port = new ReservedPort()) {
      rig.set("waybill.http.port", Integer.toString(port.number()));
      String token =
          new Cli(rig).run("token", "create", "t", "--queue", "*", "--rights", "read").orFail();
      early = Http.at("http://127.0.0.1:" + port.number()).as(token.strip());
    }
    CountDownLatch seen = new CountDownLatch(1);
    var starting =
        CompletableFuture.supplyAsync(
            () ->
                rig.start(
                    routes -> {
                      routes.getContext().addStartupListener((context, already) -> seen.await());
                      routes.from(rig.uri("")).process(this::echo);
                    }));

    try {
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(
              () ->
                  assertThat(early.get("/api/queues/later/overview").expect(503).text("/detail"))
                      .isEqualTo("this worker is starting"));
    } finally {
      seen.countDown();
    }

    starting.join();
    early.get("/api/queues/later/overview").expect(404);
  }

  @Test
  void serversThatFallSilentAreNoticedWithNoConnectionClosed() {
    start();
    try (Fault broker = rig.wire.holdAll();
        Fault database = rig.sql.holdAll()) {
      Rig.eventually(
          () ->
              assertThat(http.get("/observe/health/ready").expect(503).body())
                  .containsPattern("broker[^}]*no answer for")
                  .containsPattern("database[^}]*(no answer for|cannot reach)"));
      http.get("/api/queues").expect(503);
      http.get("/observe/health/live").expect(200);
    }
  }

  @Test
  void metricsCountEachBoundaryAndNameNoJob() throws Exception {
    start();
    http.put(jobs + "/first-job", "1");
    http.put(jobs + "/second-job", "{\"fail\":\"no\"}");
    finished("first-job");
    rig.publish("first-job", "1");

    Rig.eventually(
        () ->
            assertThat(
                    http.get("/observe/metrics").body().replace("queue=\"" + rig.queue + "\"", "Q"))
                .contains(
                    "waybill_publishes_total{outcome=\"confirmed\",Q} 2.0",
                    "waybill_publishes_total{outcome=\"returned\",Q} 0.0",
                    "waybill_acks_sent_total{Q} 2.0",
                    "waybill_nacks_sent_total{Q} 1.0",
                    "waybill_duplicates_total{Q} 1.0",
                    "waybill_attempts_total{outcome=\"dead\",Q} 1.0",
                    "waybill_attempt_seconds_count{Q} 2",
                    "waybill_commit_seconds_bucket{Q,le=\"+Inf\"} 1",
                    "waybill_jobs{Q,state=\"done\"} 1.0",
                    "waybill_jobs{Q,state=\"dead\"} 1.0",
                    "waybill_oldest_waiting_seconds{Q} 0.0",
                    "waybill_workers{Q} 1.0")
                .doesNotContain("-job"));
  }

  @Test
  void jarServesHttpAndStartsAJobsLogLinesWithItsName(@TempDir Path folder) throws Exception {
    Files.writeString(
        folder.resolve("log.camel.yaml"),
        """
        - from:
            uri: waybill:%s
            steps:
              - removeHeaders: "*"
              - log: "got ${body}"
        """
            .formatted(rig.queue));
    Jar jar = new Jar(rig.wire.url(), rig.db.url());
    Child run =
        rig.closeLater(
            jar.withEnv("WAYBILL_HTTP_PORT", "0").start("run", "--routes", folder.toString()));
    run.awaitOutput("the console at http://127.0.0.1:");
    String token =
        new Cli(rig)
            .run("token", "create", "t", "--queue", "*", "--rights", "submit,read")
            .orFail()
            .strip();
    http = Http.at(run.err().replaceFirst("(?s).*the console at (\\S+).*", "$1")).as(token);

    http.put(jobs + "/a", "\"x\\ny\"").expect(201);
    finished("a");
    http.get("/console/main.js").expect(200);
    assertThat(http.get("/observe/metrics").body()).contains("waybill_attempt_seconds_count");

    Child.Exit exit = run.stop();
    String job = "queue=" + rig.queue + " job=a attempt=1 ";
    assertThat(exit.code()).isZero();
    assertThat(exit.err()).contains(job + "got x\\ny").doesNotContain(token, "WARN", "ERROR");
  }

  private void awaitDown(String... names) {
    Rig.eventually(
        () -> {
          Http.Answer ready =
              http.get("/observe/health/ready").expect(names.length == 0 ? 200 : 503);
          List<String> down =
              ready
                  .json()
                  .get("checks")
                  .valueStream()
                  .filter(check -> check.get("status").asText().equals("DOWN"))
                  .map(check -> check.get("name").asText())
                  .toList();
          assertThat(down).containsExactly(names);
        });
    http.get("/observe/health/live").expect(200);
  }
}

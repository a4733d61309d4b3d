package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ops.Operations;
import io.waybill.runtime.Progress;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real servers, and the model {@code m} on a stand-in, where a usual call costs 0.0004. */
abstract class ModelRig {
  static final String KEY = "sk-test-0123456789abcdef";

  @RegisterExtension final Rig rig = new Rig();
  StandIn server;
  private Application latest;

  @BeforeEach
  void startStandIn() {
    server = rig.closeLater(new StandIn());
    set("url", server.url()).set("key", KEY).set("model", "small");
    set("inputPrice", "2").set("outputPrice", "10");
  }

  ModelRig set(String setting, String value) {
    rig.set("waybill.model.m." + setting, value);
    return this;
  }

  Application worker(String queueOptions) {
    return worker(queueOptions, "");
  }

  Application worker(String queueOptions, String stepOptions) {
    return use(
        rig.start(
            routes -> routes.from(rig.uri(queueOptions)).to("waybill-model:m" + stepOptions)));
  }

  /** The jar, with no proxy before its servers and with the stand-in as its default model. */
  Jar jar() {
    return new Jar(Servers.shared().amqpUrl(), rig.db.url())
        .withEnv("OPENAI_BASE_URL", server.url())
        .withEnv("OPENAI_API_KEY", KEY)
        .withEnv("OPENAI_MODEL", "small");
  }

  /** A worker process for the shipped Batch route, on this test's queue. */
  Child batchWorker(Jar jar, Path folder) throws IOException {
    String route = Files.readString(Path.of("routes/batch.camel.yaml"));
    Files.writeString(
        folder.resolve("batch.camel.yaml"), route.replace("waybill:batch", "waybill:" + rig.queue));
    Child worker = rig.closeLater(jar.start("run", "--routes", folder.toString()));
    worker.awaitOutput("is being consumed");
    return worker;
  }

  static String batchLine(String id, String prompt) {
    return """
        {"custom_id": "%s", "method": "POST", "url": "/v1/chat/completions", \
        "body": {"messages": [{"role": "user", "content": "%s"}]}}"""
        .formatted(id, prompt);
  }

  Application use(Application worker) {
    latest = worker;
    return worker;
  }

  /** Jobs j0, j1 and so on, each with its id as its text. */
  void submitMany(int count) {
    List<NewJob> jobs =
        IntStream.range(0, count)
            .mapToObj(i -> new NewJob("j" + i, ("\"j" + i + "\"").getBytes(UTF_8)))
            .toList();
    Operations.of(latest.node())
        .submit(
            rig.queue,
            jobs.stream().map(job -> new Input(job, job.id())).iterator(),
            "test",
            Progress.NONE);
  }

  /** What the calls of one queue, or of all if it is null, add up to. */
  CallReports.Totals used(@Nullable String queue) {
    return reports().usage(queue, 0, null, CallReports.By.MODEL, Duration.ofDays(1)).total();
  }

  CallReports reports() {
    return new CallReports(latest.node().ledger());
  }

  PausedModel awaitPause(String kind) {
    PausedModel[] found = new PausedModel[1];
    Rig.eventually(
        () -> {
          List<PausedModel> paused = reports().paused();
          assertThat(paused).extracting(PausedModel::kind).containsExactly(kind);
          found[0] = paused.get(0);
        });
    return found[0];
  }

  void awaitDone(int count) {
    Rig.eventually(() -> assertThat(rig.count("done")).isEqualTo(count));
  }

  void awaitRequests(int count) {
    Rig.eventually(() -> assertThat(server.count()).isGreaterThanOrEqualTo(count));
  }

  /** So many jobs wait in the ledger for a model or a budget. */
  void awaitWaiting(int count) {
    String waiting = "select count(*) from waybill.live where wait_kind is not null";
    Rig.eventually(
        () -> assertThat(rig.db.number(waiting + " and state = 'pending'")).isEqualTo(count));
  }

  List<String> calls(String id, String column) {
    return rig.db.column(
        "select " + column + " from waybill.calls where id = ? order by started_at", id);
  }

  /** Waybill's own calls, oldest first. */
  List<String> probes(String column) {
    return rig.db.column(
        "select " + column + " from waybill.calls where id is null order by started_at");
  }

  /** A Batch line whose text is its id. */
  void publishLine(String id, String model) throws Exception {
    rig.publish(
        id, batchLine(id, id).replace("{\"messages", "{\"model\": \"" + model + "\", \"messages"));
  }

  long failures() {
    return rig.db.number("select sum(failures + interruptions) from waybill.jobs");
  }

  long handedBack() {
    return rig.db.number("select count(*) from waybill.event where kind = 'postponed'");
  }
}

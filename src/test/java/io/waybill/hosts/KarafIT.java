package io.waybill.hosts;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import io.waybill.support.ReservedPort;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import io.waybill.table.Book;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The life of {@code waybill.kar} in one real Karaf, which is too slow to start more than once. */
class KarafIT {
  private static final String STARTED = "worker \\S+ started";
  private static final String STOPPING = "stopping: no new jobs start";

  @RegisterExtension final Rig rig = Rig.withNoLedger();
  private final String guests = rig.anotherQueue();
  private Karaf karaf;
  private StubService echo;

  @Test
  void karRunsJobsFromDeployToUninstall(@TempDir Path home) throws Exception {
    echo = rig.closeLater(new StubService());
    karaf = new Karaf(home, Map.of("WAYBILL_DB_URL", rig.sql.url()));
    try (Karaf running = karaf) {
      try {
        karaf.awaitStart();
        startsBeforeItsServers();
        jobsWaitForAStepThatIsAway();
        shellOperatesTheQueue();
        stepsBundleStopsOnlyAfterItsRunningJob();
        stepThatIsClosedWhileStillRegisteredCostsNoAttempt();
        functionOutlivesAnUpdateOfItsBundleInTheMiddleOfAStep();
        changedSettingsRestartTheRoutes();
        bundleStartsAgainAfterAStop();
        uninstallDrainsAndLeavesNothing();
      } catch (AssertionError | Exception e) {
        String log = running.log();
        String end = log.substring(Math.max(0, log.length() - 10_000));
        throw new AssertionError(e + "; Karaf's log ends:\n" + end, e);
      }
    }
  }

  private void startsBeforeItsServers() throws IOException {
    try (Fault broker = rig.wire.refuse();
        Fault database = rig.sql.refuse()) {
      karaf.deploy(Path.of("target", "waybill.kar"));
      karaf.awaitLog("there is no \\*.camel.yaml file", 1);
      Files.createDirectory(karaf.file("routes"));
      Files.writeString(
          karaf.file("routes/greet.camel.yaml"),
          """
          - from:
              uri: waybill:%s?maxAttempts=1&concurrency=2
              steps:
                - to: waybill-checkpoint:waybill-step:greeter
                - to: waybill-http:%s/echo
                - setHeader: {name: rows, constant: '[{"n": 1}]'}
                - validate: {jq: {expression: 'map(.n) | add == 1', source: 'header:rows'}}
                - validate: {jsonpath: {expression: '$[?(@.n == 1)]', source: 'header:rows'}}
                - to: sql:select 1?noop=true
                - filter:
                    header: CamelWaybillGroup
                    steps:
                      - to: waybill-await:go?timeout=1h
                - setBody:
                    simple: ${body}{{ending}}
          - from:
              uri: waybill:%s?maxAttempts=1
              steps:
                - to: waybill-function:welcome
          """
              .formatted(rig.queue, echo.origin(), guests));
      karaf.append(
          "etc/io.waybill.cfg",
          "waybill.amqp.url = "
              + rig.wire.url()
              + "\nwaybill.db.url = the environment wins over this\nending = !");
      karaf.awaitLog(STARTED, 1);
    }
    karaf.awaitLog("is being consumed", 1);
  }

  private void jobsWaitForAStepThatIsAway() throws IOException {
    Files.writeString(
        karaf.file("jobs.jsonl"),
        """
        {"id": "007"}
        {"id": "b"}
        {"id": "c"}
        {"id": "bad", "bad": true}
        """);
    // Its id comes from a number format, so the library that shows those must load in the bundle.
    new Book()
        .format(164, "\"waits\";0;0")
        .row("id")
        .row("<c s='1'><v>1</v></c>")
        .save(karaf.file("waits.xlsx"));
    karaf.shell("waybill:submit " + rig.queue + " jobs.jsonl");
    karaf.awaitLog("the step greeter", 1);
    eventually(() -> assertThat(rig.amqp.consumerCount(rig.queue)).isZero());
    eventually(() -> assertThat(rig.count("queued")).isEqualTo(4));
    assertThat(rig.db.number("select sum(attempts) from waybill.jobs")).isZero();
    eventually(
        () ->
            assertThat(karaf.shell("waybill:status"))
                .contains("is not consuming: it is waiting for the step greeter"));

    karaf.deploy(StepBundle.build(karaf.file("greeter.jar")));
    eventually(() -> assertThat(rig.count("done")).isEqualTo(3));
    rig.awaitState("bad", "dead");
    assertThat(echo.seen())
        .extracting(StubService.Seen::body)
        .containsExactlyInAnyOrder("\"hello 007\"", "\"hello b\"", "\"hello c\"");
  }

  private void shellOperatesTheQueue() {
    String queue = " " + rig.queue + " ";
    assertThat(karaf.shell("waybill:status")).containsPattern(rig.queue + "( +0){4} +3 +1 +0 +1");
    assertThat(karaf.shell("waybill:list" + queue + "--state dead")).contains("a bad job");
    assertThat(karaf.shell("waybill:show" + queue + "007")).contains("hello 007!", "ack sent");
    assertThat(karaf.shell("waybill:results" + queue + "| grep 007")).doesNotContain("hello b");
    assertThat(karaf.shell("waybill:show" + queue + "nobody")).contains("exit code");

    assertThat(karaf.shell("waybill:pause" + queue)).contains("is paused");
    assertThat(karaf.shell("waybill:replay" + queue + "--dead")).contains("replayed 1 job");
    karaf.shell("waybill:cancel" + queue + "bad");
    assertThat(rig.job("bad", "state")).isEqualTo("cancelled");
    karaf.shell("waybill:resume" + queue);

    karaf.shell("waybill:submit" + queue + "waits.xlsx --group g");
    rig.awaitState("g/waits", "parked");
    assertThat(karaf.shell("waybill:groups")).containsPattern(" g +0% .* 1 parked");
    assertThat(karaf.shell("waybill:signals")).contains("g/waits");
    assertThat(karaf.shell("waybill:signal" + queue + "g/waits go")).contains("sent go");
    rig.awaitState("g/waits", "done");
    assertThat(karaf.file("etc/org.apache.karaf.command.acl.waybill.cfg"))
        .content()
        .containsPattern("signal *= *manager")
        .containsPattern("--step.*= *manager");
  }

  private void stepsBundleStopsOnlyAfterItsRunningJob() throws Exception {
    startJob("under-way");
    karaf.type("bundle:stop greeter");
    Patience.until("the stop to wait", () -> karaf.jcmd("Thread.print").contains(".giveBack("));
    rig.publish("meanwhile", "{}");
    karaf.awaitLog("no io.waybill.api.Step has that name", 2);
    finishJob("under-way");

    karaf.shell("bundle:start greeter");
    rig.awaitState("meanwhile", "done");
  }

  private void stepThatIsClosedWhileStillRegisteredCostsNoAttempt() throws Exception {
    startJob("cut");
    Path closing = Files.createFile(karaf.file(StepBundle.CLOSING));
    karaf.type("bundle:stop greeter");
    eventually(() -> assertThat(rig.job("cut", "state")).isNotEqualTo("running"));
    assertThat(rig.job("cut", "failures")).isEqualTo("0");
    karaf.awaitLog("no io.waybill.api.Step has that name", 3);

    Files.createFile(karaf.file("cut.gate"));
    Files.delete(closing);
    karaf.shell("bundle:start greeter");
    rig.awaitState("cut", "done");
  }

  private void functionOutlivesAnUpdateOfItsBundleInTheMiddleOfAStep() throws Exception {
    String job =
        "select state || ' ' || failures || coalesce(result_text, '') from waybill.jobs where id = 'party'";
    rig.db.column("select waybill.submit(?, 'party', ?::jsonb)", guests, "[{\"name\": \"Ada\"}]");
    eventually(() -> assertThat(runs()).contains("party"));
    Path closing = Files.createFile(karaf.file(StepBundle.CLOSING));
    karaf.type("bundle:update greeter");
    eventually(
        () ->
            assertThat(new Cli(rig).run("check").out())
                .contains("it is waiting for the function welcome"));

    Files.createFile(karaf.file("party.gate"));
    Files.delete(closing);
    eventually(() -> assertThat(rig.db.column(job)).containsExactly("parked 0"));
    assertThat(karaf.shell("waybill:show " + guests + " party")).containsPattern("Ada +step +done");
    new Cli(rig).run("signal", guests, "party", "company", "{\"name\": \"Bo\"}").orFail();
    eventually(() -> assertThat(rig.db.column(job)).containsExactly("done 0\"Ada and Bo\""));
    eventually(
        () ->
            assertThat(loadedClasses().lines().filter(line -> line.contains("StepBundle$Guest/")))
                .hasSize(1));
  }

  private void changedSettingsRestartTheRoutes() throws Exception {
    startJob("old");
    int port = rig.closeLater(new ReservedPort()).number();
    karaf.append("etc/io.waybill.cfg", "ending = ?\nwaybill.http.port = " + port);
    karaf.awaitLog(STOPPING, 1);
    finishJob("old");
    karaf.awaitLog(STARTED, 2);
    rig.publish("new", "{}");
    rig.awaitState("new", "done");

    assertThat(rig.job("old", "result::text")).isEqualTo("\"hello old!\"");
    assertThat(rig.job("new", "result::text")).isEqualTo("\"hello new?\"");
    try (InputStream page = URI.create("http://127.0.0.1:" + port + "/").toURL().openStream()) {
      assertThat(page).asString(UTF_8).contains("Waybill");
    }
  }

  private void bundleStartsAgainAfterAStop() throws Exception {
    karaf.shell("bundle:restart io.waybill");
    rig.publish("restarted", "{}");
    rig.awaitState("restarted", "done");
  }

  private void uninstallDrainsAndLeavesNothing() throws Exception {
    assertThat(loadedClasses()).contains("io.waybill.worker.Node");
    startJob("last");
    karaf.type("kar:uninstall waybill");
    karaf.awaitLog(STOPPING, 3);
    finishJob("last");

    eventually(() -> assertThat(connections()).isZero());
    assertThat(rig.amqp.consumerCount(rig.queue)).isZero();
    assertThat(rig.amqp.messageCount(rig.queue)).isZero();
    List<String> cutShort = List.of("cut", "party");
    assertThat(runs())
        .filteredOn(cutShort::contains)
        .containsExactly("cut", "cut", "party", "party");
    assertThat(runs()).filteredOn(id -> !cutShort.contains(id)).doesNotHaveDuplicates().hasSize(11);
    eventually(() -> assertThat(karaf.shell("waybill:status")).contains("Command not found"));
    eventually(
        () ->
            assertThat(karaf.jcmd("Thread.print").lines().filter(line -> line.startsWith("\"")))
                .noneMatch(
                    name ->
                        name.matches("(?i)\"[^\"]*(waybill|camel|amqp|rabbit|postgres|vert).*")));
    eventually(() -> assertThat(loadedClasses().contains("io.waybill.worker.Node")).isFalse());
  }

  private void startJob(String id) throws Exception {
    rig.publish(id, "{\"after\": \"" + id + ".gate\"}");
    eventually(() -> assertThat(runs()).contains(id));
  }

  private void finishJob(String id) throws IOException {
    Files.createFile(karaf.file(id + ".gate"));
    rig.awaitState(id, "done");
    eventually(() -> assertThat(rig.receipts(id, "delivery")).containsExactly("ack sent"));
  }

  private List<String> runs() throws IOException {
    return Files.readAllLines(karaf.file(StepBundle.RUNS));
  }

  private long connections() {
    return rig.db.number(
        "select count(*) from pg_stat_activity"
            + " where datname = current_database() and application_name = 'waybill'");
  }

  private String loadedClasses() {
    karaf.jcmd("GC.run");
    return karaf.jcmd("VM.class_hierarchy");
  }
}

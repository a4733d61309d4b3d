package io.waybill.ledger;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Database;
import io.waybill.support.Jar;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.ds.PGSimpleDataSource;

/** A ledger that a released worker wrote, in the hands of this release. */
class ReleasedLedgerIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Path RECORDS = Path.of("src/test/resources/io/waybill/ledger");

  /**
   * What that release did not have, each with its value for a job that it ran, or two with a bar
   * between.
   */
  private static final Map<String, String> NEWER_FIELDS =
      Map.ofEntries(
          entry("checkpoints", "[]"),
          entry("remote", "false"),
          entry("models", "[]"),
          entry("reuses", "0"),
          entry("call_id", "null"),
          entry("batch_discount", "null"),
          entry("batchDiscount", "null"),
          entry("batches", "[]"),
          entry("inBatches", "0"),
          entry("savedByBatches", "{\"calls\":0,\"tokens\":0,\"cost\":null}"),
          entry("failedStep", "null"),
          entry("waitingForBudget", "0"),
          entry("tenantConcurrency", "null"),
          entry("ordered", "false"),
          entry("stepsOmitted", "0"),
          entry("saved", "{\"calls\":0,\"tokens\":0,\"cost\":0}"),
          entry("group", "null"),
          entry("parent", "null"),
          entry("children", "null"),
          entry("signals", "[]"),
          entry("parked", "null|0"),
          entry("group_name", "null"),
          entry("group_seq", "null"),
          entry("parent_seq", "null"),
          entry("child_index", "null"),
          entry("parked_at_step", "null"),
          entry("tenant", "null"),
          entry("schedule", "null"),
          entry("disagreement", "null"),
          entry("priority", "\"normal\""));

  @RegisterExtension final Rig rig = Rig.withNoLedger();
  private final String workerRole = Servers.uniqueName("worker");
  private final String appRole = Servers.uniqueName("app");
  private final Map<String, String> queues = new LinkedHashMap<>();

  @BeforeEach
  void restore() throws IOException, SQLException {
    // Sorted, so that `status` lists them in the recorded order.
    var names = Stream.generate(rig::anotherQueue).limit(4).sorted().iterator();
    List.of("crash", "paused", "slow", "work").forEach(old -> queues.put(old, names.next()));
    for (String role : List.of(workerRole, appRole)) {
      rig.db.admin().execute("create role %1$s login password '%1$s'".formatted(role));
    }
    rig.closeLater(this::dropRoles);
    try (Connection connection = rig.db.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(recorded("version-3.sql"));
    }
    rig.db.execute("update waybill.worker set alive_until = seen_at");
  }

  private void dropRoles() {
    rig.db.execute("drop schema waybill, public cascade");
    rig.db.admin().execute("drop role " + workerRole + ", " + appRole);
  }

  @Test
  void everyJobTimelineCallAndTokenReadsAsBefore() throws IOException {
    new Cli(rig).run("migrate").orFail();

    JsonNode before = JSON.readTree(recorded("version-3.json"));
    var cli = new Cli(rig.wire.url(), urlOf(workerRole));
    var softly = new SoftAssertions();
    for (var command : before.get("commands").properties()) {
      List<String> lines = cli.run(command.getKey().split(" ")).orFail().lines().toList();
      softly
          .assertThat(comparable(parse(lines)))
          .as(command.getKey())
          .isEqualTo(comparable(command.getValue()));
    }
    for (var view : before.get("views").properties()) {
      List<String> rows =
          asApp(
              "select to_jsonb(v) from "
                  + view.getKey()
                  + " v, set_config('timezone', 'UTC', true)");
      softly
          .assertThat(comparable(parse(rows)))
          .as(view.getKey())
          .containsExactlyInAnyOrderElementsOf(comparable(view.getValue()));
    }
    softly.assertAll();
  }

  @Test
  void usersKeepTheirRightsAndViewsAndGainNone() {
    new Cli(rig).run("migrate").orFail();

    String submit = "select waybill.submit('%s', '%s', '%s')";
    assertThat(asApp(submit.formatted(queues.get("work"), "new", "1"))).containsExactly("t");
    assertThat(asApp(submit.formatted(queues.get("slow"), "text-by-sql", "\"words\"")))
        .containsExactly("f");
    assertThat(
            asApp(
                "select waybill.submit('%s', 'new', '1', in_group => 'g')"
                    .formatted(queues.get("work"))))
        .containsExactly("t");
    String signal = "select waybill.signal('%s', 'new', 'go')".formatted(queues.get("work"));
    assertThatThrownBy(() -> asApp(signal)).hasMessageContaining("permission denied");
    rig.db.execute("grant execute on function waybill.submit, waybill.signal to " + appRole);
    assertThat(asApp(signal)).containsExactly("t");
    assertThatThrownBy(() -> asApp("select payload from waybill.job"))
        .hasMessageContaining("permission denied");
    assertThatThrownBy(() -> asApp("select waybill.finish('{1}', 'cancelled', '{}', '', '')"))
        .hasMessageContaining("permission denied");
    rig.db.execute("refresh materialized view states");
    assertThat(rig.db.column("select state from states where id = 'new'"))
        .containsExactly("pending");
  }

  @Test
  void workerThatIsNotTheOwnerFinishesEachUnfinishedJobOnce() {
    var cli = new Cli(rig);
    cli.run("migrate").orFail();
    String unfinished = "select id from waybill.jobs where finished_at is null";
    List<String> left = rig.db.column(unfinished);
    List<String> runs = new CopyOnWriteArrayList<>();

    rig.set("waybill.db.url", urlOf(workerRole))
        .set("waybill.lapse", "2s")
        .set("waybill.auditInterval", "1s")
        .start(
            routes ->
                queues.forEach(
                    (old, queue) ->
                        routes.from("waybill:" + queue).process(job -> runs.add(Rig.jobId(job)))));
    eventually(
        () ->
            assertThat(rig.db.column(unfinished))
                .containsExactlyInAnyOrder("scheduled", "waiting", "paused"));
    cli.run("resume", queues.get("paused")).orFail();
    rig.db.execute(
        "update waybill.live set due_at = now(), dispatch_at = now() where due_at > now()");

    eventually(() -> assertThat(rig.db.column(unfinished)).isEmpty());
    assertThat(runs).containsExactlyInAnyOrderElementsOf(left);
    assertThat(rig.db.column("select id from waybill.jobs where state = 'done'")).containsAll(left);
  }

  @Test
  void workerThatIsNotTheOwnerReusesAReplyAndAddsToTheOldSpend() throws IOException {
    new Cli(rig).run("migrate").orFail();
    byte[] reply =
        """
        {"choices": [{"message": {"content": "yes"}}],
         "usage": {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0.5}}"""
            .getBytes(UTF_8);
    var model = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    model.createContext(
        "/",
        call -> {
          try (call) {
            call.sendResponseHeaders(200, reply.length);
            call.getResponseBody().write(reply);
          }
        });
    model.start();
    rig.closeLater(() -> model.stop(0));

    rig.set("waybill.db.url", urlOf(workerRole))
        .set("waybill.model.default.url", "http://127.0.0.1:" + model.getAddress().getPort())
        .start(
            routes ->
                routes
                    .from(rig.uri("backoff=10ms"))
                    .to("waybill-model:default?model=m")
                    .validate(routes.header(WaybillHeaders.ATTEMPT).isGreaterThan(1)));
    rig.submit("a", "\"is it?\"");
    rig.awaitState("a", "done");

    assertThat(asApp("select reuses from waybill.calls where id = 'a'")).containsExactly("1");
    assertThat(
            rig.db.column(
                "select concat_ws(' ', input_tokens, output_tokens, trim_scale(cost)) from waybill.model"))
        .containsExactly("25 7 0.500096");
    assertThat(
            rig.db.column(
                "select concat_ws(' ', sum(input_tokens), sum(output_tokens), trim_scale(sum(cost)))"
                    + " from waybill.queue_spend"))
        .containsExactly("25 7 0.500096");
  }

  @Test
  void releasedWorkerThatWakesAfterTheMigrationKeepsNoClaimAlive() {
    new Cli(rig).run("migrate").orFail();

    String itsHeartbeat =
        """
        insert into waybill.worker
          (id, name, seen_at, alive_until, steady_since, claims, queues, waiting, troubles)
        select id, name, now(), 'infinity', now(), claims, queues, waiting, troubles
        from waybill.worker
        on conflict (id) do update set alive_until = excluded.alive_until
        """;
    assertThatThrownBy(() -> rig.db.execute(itsHeartbeat)).hasMessageContaining("version");
  }

  @Test
  void killedMigrationLeavesTheOldLedgerAsItWas() throws SQLException {
    List<String> before = everything();

    try (Connection obstacle = rig.db.connect();
        Statement statement = obstacle.createStatement()) {
      // This domain is dropped after the rows are copied and the old tables are gone.
      obstacle.setAutoCommit(false);
      statement.execute("comment on domain waybill.state is 'in the way'");
      try (Child migrate = new Jar(rig.wire.url(), rig.db.url()).start("migrate")) {
        String blocked =
            "select query from pg_stat_activity"
                + " where datname = current_database() and wait_event_type = 'Lock'";
        eventually(() -> assertThat(rig.db.column(blocked)).anyMatch(q -> q.contains("domain")));
        migrate.kill();
      }
    }

    assertThat(everything()).isEqualTo(before);
    assertThat(new Cli(rig).run("migrate").orFail()).contains("upgraded");
  }

  @Test
  void migrationWaitsForAReleasedWorkerAndSaysSo() {
    rig.db.execute("update waybill.worker set alive_until = now() + interval '1 hour'");
    var cli = new Cli(rig);

    var migrate = CompletableFuture.supplyAsync(() -> cli.run("migrate"));
    eventually(() -> assertThat(cli.err()).contains("no older worker", "host:581", "stop them"));
    Application stopped = rig.worker("", job -> {});
    eventually(
        () ->
            assertThat(stopped.node().ledger().outage().cause().orElse(""))
                .contains("no older worker"));
    stopped.close();
    rig.worker("", job -> {});
    assertThat(rig.db.number("select max(version::int) from waybill.migration")).isEqualTo(3);
    rig.db.execute("delete from waybill.worker");

    migrate.join().orFail();
    eventually(() -> assertThat(cli.run("status").out()).contains(rig.queue));
    rig.submit("a", "1");
    rig.awaitState("a", "done");
  }

  /** Less what depends on the clock, and the newer fields as long as they say nothing. */
  private static List<JsonNode> comparable(Iterable<JsonNode> values) {
    List<JsonNode> all = new ArrayList<>();
    for (JsonNode value : values) {
      value
          .findParents("oldestWaitingSeconds")
          .forEach(
              queue ->
                  ((ObjectNode) queue)
                      .put("oldestWaitingSeconds", queue.hasNonNull("oldestWaitingSeconds")));
      // New, and only other words for the fields beside it.
      for (String field :
          List.of(
              "obstacles",
              "steps",
              "waits",
              "note",
              "attemptsBegun",
              "costIsPartial",
              "percentDone")) {
        value.findParents(field).forEach(parent -> ((ObjectNode) parent).remove(field));
      }
      value
          .findParents("text")
          .forEach(
              entry ->
                  ((ObjectNode) entry)
                      .put(
                          "text",
                          entry
                              .get("text")
                              .asText()
                              .replace("(the message that was nacked)", "(rejected)")));
      if (value.has("timeline") && value.has("cost")) {
        // New too, but it only adds up the calls.
        JsonNode total = ((ObjectNode) value).remove("cost");
        assertThat(total.asDouble())
            .isCloseTo(
                value.get("calls").findValues("cost").stream()
                    .mapToDouble(JsonNode::asDouble)
                    .sum(),
                within(1e-12));
      }
      for (var field : NEWER_FIELDS.entrySet()) {
        for (JsonNode parent : value.findParents(field.getKey())) {
          if (List.of(field.getValue().split("\\|"))
              .contains(parent.get(field.getKey()).toString())) {
            ((ObjectNode) parent).remove(field.getKey());
          }
        }
      }
      all.add(value);
    }
    return all;
  }

  private static List<JsonNode> parse(List<String> lines) throws IOException {
    return JSON.readerFor(JsonNode.class).<JsonNode>readValues(String.join("\n", lines)).readAll();
  }

  /** Each relation's columns and rights, each function, and every row. */
  private List<String> everything() {
    return rig.db.column(
        """
        select concat(c.oid, relname, relacl, relnatts, case when relkind in ('r', 'v') then
                 query_to_xml(format('select t::text from %s t', c.oid::regclass), true, false, '') end)
        from pg_class c where relnamespace = 'waybill'::regnamespace
        union all
        select pg_get_functiondef(oid) from pg_proc where pronamespace = 'waybill'::regnamespace
        order by 1
        """);
  }

  /** The file, with names that no other test's queues and roles have. */
  private String recorded(String file) throws IOException {
    String text = Files.readString(RECORDS.resolve(file));
    for (var queue : queues.entrySet()) {
      text = text.replace("oldq-" + queue.getKey(), queue.getValue());
    }
    return text.replace("TO old_worker;", "TO " + workerRole + ";")
        .replace("TO old_app;", "TO " + appRole + ";");
  }

  private String urlOf(String role) {
    return rig.db.url().replace(URI.create(rig.db.url()).getUserInfo(), role + ":" + role);
  }

  private List<String> asApp(String sql) {
    var source = (PGSimpleDataSource) rig.db.dataSource();
    source.setUser(appRole);
    source.setPassword(appRole);
    return Database.query(source, sql, row -> row.getString(1));
  }
}

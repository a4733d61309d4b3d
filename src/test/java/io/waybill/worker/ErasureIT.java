package io.waybill.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import io.waybill.api.PermanentFailure;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.job.Priority;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.support.Fault;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import io.waybill.support.StubService;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.camel.Predicate;
import org.junit.jupiter.api.Test;

class ErasureIT extends ParkingRig {
  private static final String MARKER = "Zebulon";
  private static final String SECRET = "\"" + MARKER + "\"";

  @Test
  void dumpHoldsNothingOfATenantsJobsWhereverItWasNorOfThoseThatEndLater() throws Exception {
    CountDownLatch erased = new CountDownLatch(1);
    StubService.Script script =
        request -> {
          if (request.uri().contains("late")) {
            erased.await();
          }
          int status =
              request.uri().endsWith("ok") ? 200 : request.uri().endsWith("locked") ? 401 : 422;
          status = request.uri().endsWith("limited") ? 429 : status;
          return StubService.Answer.of(status, "about " + MARKER);
        };
    // A pause is for a whole origin.
    StubService service = rig.closeLater(new StubService());
    StubService locked = rig.closeLater(new StubService());
    StubService limitedLate = rig.closeLater(new StubService());
    List.of(service, locked, limitedLate).forEach(each -> each.answer(script));
    String parts = rig.anotherQueue();
    String http = "waybill-http:" + service.origin();
    Application worker =
        rig.start(
            routes -> {
              routes.from("waybill:" + parts).to("waybill-await:never");
              routes
                  .from(rig.uri("backoff=1h"))
                  .choice()
                  .when(is("parent"))
                  .setBody(routes.constant(List.of(MARKER)))
                  .to("waybill-map:" + parts)
                  .when(is("dead"))
                  .to(http + "/ok")
                  .to(http + "/refused")
                  .when(is("retrying"))
                  .throwException(new IllegalStateException(MARKER))
                  .when(is("waiting"))
                  .to("waybill-http:" + locked.origin() + "/locked")
                  .when(is("late-reply"))
                  .to(http + "/late/ok")
                  .when(is("late-refusal"))
                  .to(http + "/late/refused")
                  .when(is("late-limit"))
                  .to("waybill-http:" + limitedLate.origin() + "/late/limited");
            });
    for (String id :
        List.of(
            "done",
            "parent",
            "dead",
            "retrying",
            "waiting",
            "late-reply",
            "late-refusal",
            "late-limit")) {
      rig.submit(
          new NewJob(id, SECRET.getBytes(UTF_8), "{\"name\":" + SECRET + "}", null, null)
              .tied(Membership.of(null, null, "acme", Priority.NORMAL)));
    }
    rig.submit("other", "\"another's\"");
    awaitCount("done", 2);
    awaitCount("parked", 2);
    awaitCount("dead", 1);
    rig.db.execute("select waybill.signal(?, 'parent', 'name', ?::jsonb)", rig.queue, SECRET);
    Rig.eventually(
        () -> {
          assertThat(service.seen()).hasSize(4);
          assertThat(limitedLate.seen()).hasSize(1);
          assertThat(tablesWithTheMarker())
              .containsExactlyInAnyOrder(
                  "job",
                  "live",
                  "finished",
                  "event",
                  "checkpoint",
                  "parked",
                  "signal",
                  "call",
                  "target");
        });

    assertThat(new Cli(rig).run("erase", "--tenant", "acme").orFail()).isEqualTo("erased 9 jobs\n");
    erased.countDown();
    Rig.eventually(
        () -> assertThat(worker.node().consumers()).allMatch(each -> each.jobsInFlight() == 0));
    assertThat(cli("signal", "parent", "late").err()).contains("takes no more signals");
    worker.close();

    assertThat(tablesWithTheMarker()).isEmpty();
    assertThat(rig.db.column("select outcome from waybill.calls where id like 'late%'"))
        .containsExactlyInAnyOrder("ok", "rejected", "rate limit");
    assertThat(rig.db.column("select reason from waybill.target where reason is not null"))
        .containsExactly("erased", "erased");
    assertThat(rig.count("cancelled")).isEqualTo(8);
    assertThat(rig.job("done", "state")).isEqualTo("done");
    assertThat(rig.job("other", "result_text")).isEqualTo("\"another's\"");
    assertThat(rig.events("dead")).containsExactly("erased");
    assertThat(cli("show", "dead").out()).contains("erased by cli:");
    assertThat(cli("replay", "dead").err()).contains("was pruned or erased");
    assertThat(new Cli(rig).run("erase", "--tenant", "acme").orFail()).isEqualTo("erased 0 jobs\n");
  }

  @Test
  void lateMessageOrLetterBringsNothingBackAndTheSameSubmitIsKnown() throws Exception {
    rig.worker("", mark("ran"));
    rig.submit("done", SECRET);
    rig.submit(new NewJob("later", SECRET.getBytes(UTF_8), null, Due.parse("at", "1h"), null));
    byte[] nameless = ("[" + SECRET + "]").getBytes(UTF_8);
    rig.publish(new AMQP.BasicProperties(), nameless);
    awaitCount("done", 2);
    assertThat(cli("erase", "done", "typo").code()).isEqualTo(2);
    assertThat(rig.job("done", "pruned_at")).isNull();
    cli("erase", rig.db.column("select id from waybill.jobs").toArray(String[]::new)).orFail();

    for (String id : List.of("done", "later")) {
      for (String body : List.of(SECRET, " " + SECRET, "{" + MARKER)) {
        rig.publish(id, body);
        rig.amqp.basicPublish(
            "waybill.dlx",
            rig.queue,
            new AMQP.BasicProperties.Builder().messageId(id).build(),
            body.getBytes(UTF_8));
      }
    }
    rig.amqp.basicPublish("waybill.dlx", rig.queue, new AMQP.BasicProperties(), nameless);
    // Seven were sent, and three come of the cancelled job's nacks.
    Rig.eventually(
        () ->
            assertThat(
                    rig.db.number(
                        "select count(*) from waybill.receipt where direction = 'letter'"))
                .isEqualTo(10));

    assertThat(rig.submit("done", SECRET).created()).isFalse();
    assertThatThrownBy(() -> rig.submit("done", "1")).hasMessageContaining("for other content");
    assertThat(rows("job")).isEqualTo(3);
    assertThat(ran).hasSize(2);
    assertThat(tablesWithTheMarker()).isEmpty();
  }

  @Test
  void erasedChildCountsAsCancelledAndNoAncestorQuotesItEvenOneThatIsJustFailing() {
    trees();
    rig.submit("above", "[[0]]");
    rig.submit("waiting", "[1, \"wait\"]");
    rig.awaitState("above", "dead");
    awaitCount("done", 1);
    assertThat(rig.job("above", "error")).contains(MARKER);
    cli("erase", withPayload("0"), withPayload("1")).orFail();
    assertThat(rig.job("above", "error")).matches("its child .* is dead: its child .* is erased");
    assertThat(rig.count("done")).isZero();
    assertThat(tablesWithTheMarker()).isEmpty();

    Rig.eventually(() -> cli("signal", withPayload("\"wait\""), "go").orFail());
    rig.awaitState("waiting", "dead");
    assertThat(rig.job("waiting", "error")).matches("its child '.*-0' in \\S+ is cancelled");

    rig.submit("racing", "[\"wait\", 0]");
    Rig.eventually(
        () ->
            assertThat(rig.db.number("select count(*) from waybill.jobs where error = ?", MARKER))
                .isOne());
    awaitCount("parked", 2);
    try (Fault failing = rig.sql.hold("suspicion_after")) {
      rig.db.execute(
          "select waybill.signal(queue, id, 'go') from waybill.jobs where state = 'parked' and child_index = 0");
      failing.awaitHit();
      Rig.eventually(() -> assertThat(rig.job("racing", "state")).isEqualTo("running"));
      cli("erase", withPayload("0")).orFail();
    }
    rig.awaitState("racing", "dead");
    assertThat(tablesWithTheMarker()).isEmpty();
  }

  @Test
  void groupGoesInBatchesWithItsDescendantsAndARerunEndsWhatAKillBrokeOff() {
    rig.register("");
    rig.db.execute(
        "select waybill.submit(?, n::text, ?::jsonb, in_group => 'g') from generate_series(1, 250) n",
        rig.queue,
        SECRET);
    rig.submit("outside", "1");
    // The first three members have 150 children each, whose last has a child in turn.
    String children =
        """
        select waybill.store(?, 'pending', array[gen_random_uuid()::text], '{f}', array[payload], array[digest], '{}',
                             'test', array[now()], '{-1}', parents => array[seq], places => array[n::bigint])
        from waybill.job, generate_series(0, ?) n where\s""";
    rig.db.execute(children + "id in ('g/1', 'g/2', 'g/3')", rig.queue, 149);
    rig.db.execute(children + "place = 149", rig.queue, 0);
    rig.db.execute(
        "select waybill.erase(array_agg(seq), 'killed') from waybill.job where id = 'g/1'");

    assertThat(cli("erase", "--group", "g").orFail()).isEqualTo("erased 702 jobs\n");
    assertThat(rig.db.column("select id from waybill.jobs where payload is not null"))
        .containsExactly("outside");
    assertThat(rig.count("cancelled")).isEqualTo(703);
    assertThat(cli("erase", "--group", "typo").code()).isEqualTo(2);
    assertThat(cli("erase", "--tenant", "acme").err()).contains("--tenant NAME alone");
    assertThat(cli("erase").code()).isEqualTo(2);
  }

  @Test
  void pruningTakesCheckpointsSignalsAndParkedStateToo() {
    worker(
        "",
        route ->
            route
                .to("waybill-await:go")
                .to("waybill-checkpoint:log:paid?level=OFF")
                .throwException(new PermanentFailure("no")));
    rig.submit("a", SECRET);
    rig.db.execute("select waybill.signal(?, 'a', 'go', ?::jsonb)", rig.queue, SECRET);
    rig.awaitState("a", "dead");
    assertThat(tablesWithTheMarker()).contains("checkpoint", "signal", "parked");
    assertThat(cli("prune", "--older-than", "0", "--dead").orFail()).isEqualTo("pruned 1 job\n");
    assertThat(tablesWithTheMarker()).isEmpty();
  }

  /** A list has children, a text waits, and 0 dies with the marker. */
  private void trees() {
    worker(
        "",
        route ->
            route
                .choice()
                .when(exchange -> exchange.getMessage().getBody() instanceof List)
                .to("waybill-map:" + rig.queue)
                .when(exchange -> exchange.getMessage().getBody() instanceof String)
                .to("waybill-await:go")
                .when(exchange -> exchange.getMessage().getBody().equals(0))
                .throwException(new PermanentFailure(MARKER)));
  }

  private String withPayload(String json) {
    return String.join(
        "", rig.db.column("select id from waybill.jobs where payload = ?::jsonb", json));
  }

  private static Predicate is(String id) {
    return exchange -> Rig.jobId(exchange).equals(id);
  }

  /** From a real dump, where bytes are in hex. */
  private List<String> tablesWithTheMarker() {
    String hex = HexFormat.of().formatHex(MARKER.getBytes(UTF_8));
    String dump = Servers.shared().dump(rig.db);
    assertThat(dump).contains("COPY waybill.job ");
    return Stream.of(dump.split("\nCOPY waybill\\."))
        .filter(table -> table.contains(MARKER) || table.contains(hex))
        .map(table -> table.substring(0, table.indexOf(' ')))
        .toList();
  }
}

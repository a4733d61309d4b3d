package io.waybill.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.PermanentFailure;
import io.waybill.cli.Cli;
import io.waybill.job.submit.NewJob;
import io.waybill.support.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.camel.LoggingLevel;
import org.junit.jupiter.api.Test;

/** A job that waits for its children. */
class ChildrenIT extends ParkingRig {
  private final Set<Object> bad = ConcurrentHashMap.newKeySet();

  /** A list is summed by children, a string waits for a signal, and a number is itself. */
  private void sums(String mapOptions) {
    worker(
        "concurrency=1",
        route ->
            route
                .choice()
                .when(exchange -> exchange.getMessage().getBody() instanceof List)
                .to("waybill-map:" + rig.queue + mapOptions)
                .when(exchange -> exchange.getMessage().getBody() instanceof String)
                .to("waybill-await:go")
                .otherwise()
                .process(
                    exchange -> {
                      ran.add(exchange.getMessage().getBody(String.class));
                      if (bad.contains(exchange.getMessage().getBody())) {
                        throw new PermanentFailure("bad number");
                      }
                    }));
  }

  @Test
  void childrenInTheParentsOwnQueueGiveTheirResultsInOrderAtAnyDepth() {
    sums("");
    rig.submit(
        new NewJob(
            "tree", "[1, [], [2, [3]], 4]".getBytes(UTF_8), null, null, Duration.ofHours(1)));
    rig.awaitState("tree", "done");

    assertThat(rig.job("tree", "attempts || result_text")).isEqualTo("1[1,[],[2,[3]],4]");
    assertThat(rig.count("done")).isEqualTo(8);
    JsonNode tree = Cli.json(cli("show", "tree", "--json"));
    assertThat(tree.at("/children/jobs/done").asInt()).isEqualTo(4);
    String last = rig.db.column("select id from waybill.jobs where child_index = 3").get(0);
    assertThat(cli("show", last).out())
        .containsPattern("parent +" + rig.queue + " tree, at index 3");
  }

  @Test
  void longListIsStoredOnceThoughTheCommitsReplyIsLostAndComesBackInOrder() throws Exception {
    String parts = rig.anotherQueue();
    rig.start(
        routes -> {
          routes.from(rig.uri("")).process(mark("top")).to("waybill-map:" + parts);
          routes.from("waybill:" + parts + "?concurrency=200").log(LoggingLevel.TRACE, "part");
        });
    // The limit that would free the parent's lock, were its worker to freeze before the commit.
    rig.db.execute(
        "alter table waybill.job add idle text default current_setting('idle_in_transaction_session_timeout')");
    String list = IntStream.range(0, 2100).boxed().toList().toString().replace(" ", "");
    try (Fault lost = rig.sql.loseCommitReply("insert into waybill.parked")) {
      rig.submit("a", list);
      lost.awaitHit();
    }
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "result_text")).isEqualTo(list);
    assertThat(rows("job")).isEqualTo(2101);
    assertThat(rig.db.column("select distinct idle from waybill.job where parent is not null"))
        .containsExactly("10s");
    assertThat(ran).hasSize(1);
  }

  @Test
  void deadChildKillsItsAncestorsAndTheirReplayRunsOnlyThatChild() {
    bad.add(3);
    sums("");
    rig.submit("tree", "[1, [2, 3]]");
    rig.awaitState("tree", "dead");
    assertThat(rig.job("tree", "attempts || error"))
        .matches("0its child '.*-1' in \\S+ is dead: its child '.*-1' in \\S+ is dead: bad number");

    new Cli(rig).run("prune", "--older-than", "0").orFail();
    assertThat(rig.db.number("select count(pruned_at) from waybill.jobs"))
        .as("its parent can be replayed")
        .isZero();
    bad.clear();
    cli("replay", "tree").orFail();
    rig.awaitState("tree", "done");

    assertThat(rig.job("tree", "result_text")).isEqualTo("[1,[2,3]]");
    assertThat(ran).containsExactly("1", "2", "3", "3");
    new Cli(rig).run("prune", "--older-than", "0").orFail();
    assertThat(rig.db.number("select count(pruned_at) from waybill.jobs")).isEqualTo(5);
  }

  @Test
  void parentThatContinuesHearsOfEachChildEvenOneThatAnOperatorCancelled() {
    bad.add(2);
    sums("?onFailure=continue");
    rig.submit("a", "[1, 2, \"waits\"]");
    awaitCount("parked", 2);
    cli("cancel", rig.db.column("select id from waybill.jobs where child_index = 2").get(0))
        .orFail();
    rig.awaitState("a", "done");

    assertThat(rig.job("a", "result_text"))
        .isEqualTo(
            """
            [{"state":"done","result":1,"error":null},{"state":"dead","result":null,"error":"bad number"},\
            {"state":"cancelled","result":null,"error":null}]""");
  }

  @Test
  void cancelTakesTheDescendantsAndAFreshReplayMakesNewChildrenThatOldOnesCannotHoldUp() {
    sums("");
    rig.submit("tree", "[1, [\"waits\"]]");
    awaitCount("parked", 3);
    awaitCount("done", 1);
    String old = rig.db.column("select id from waybill.jobs where payload = '[\"waits\"]'").get(0);

    assertThat(cli("cancel", "tree").orFail()).startsWith("cancelled 1 job");
    assertThat(rig.count("cancelled")).isEqualTo(3);
    cli("replay", "tree", "--fresh").orFail();
    awaitCount("parked", 3);
    String waiting =
        rig.db.column("select id from waybill.jobs where parked_at_step like '%go'").get(0);
    cli("replay", old).orFail();
    awaitCount("parked", 5);
    cli("signal", waiting, "go").orFail();
    rig.awaitState("tree", "done");

    assertThat(ran).containsExactly("1", "1");
    assertThat(rig.count("parked")).isEqualTo(2);
  }

  @Test
  void listForAnUnknownQueueFailsTheAttemptAndStoresNothing() {
    worker("maxAttempts=1", route -> route.to("waybill-map:nowhere"));
    rig.submit("a", "[1]");
    rig.awaitState("a", "dead");

    assertThat(rig.job("a", "error")).contains("unknown queue 'nowhere'");
    assertThat(rows("job")).isEqualTo(1);
  }
}

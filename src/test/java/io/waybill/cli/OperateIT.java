package io.waybill.cli;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.PermanentFailure;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OperateIT {
  @RegisterExtension final Rig rig = new Rig();
  private Cli cli;

  @BeforeEach
  void connect() {
    cli = new Cli(rig);
  }

  @Test
  void racingReplaysRunEachDeadJobOnceMore() {
    var mended = new AtomicBoolean();
    rig.worker(
        "maxAttempts=1",
        exchange -> {
          if (!mended.get()) {
            throw new IllegalStateException("\033[2Jbroken\nbadly");
          }
        });
    cli.feed("{\"id\":\"@a\"}" + "{}".repeat(30), "submit", rig.queue, "--wait", "--ttl", "1h");
    assertThat(cli.run("list", rig.queue, "--state", "dead").orFail())
        .hasLineCount(32)
        .contains("\\u001b[2Jbroken\\nbadly");
    assertThat(cli.run("replay", rig.queue, "@a", "typo").code()).isEqualTo(2);
    assertThat(rig.count("dead")).isEqualTo(31);
    mended.set(true);

    var other =
        CompletableFuture.supplyAsync(
            () -> new Cli(rig).run("replay", rig.queue, "--dead", "--json"));
    var mine = cli.run("replay", rig.queue, "--dead", "--json");

    assertThat(
            Cli.json(mine).get("changed").asInt() + Cli.json(other.join()).get("changed").asInt())
        .isEqualTo(31);
    eventually(() -> assertThat(rig.count("done")).isEqualTo(31));
    assertThat(rig.db.column("select distinct (attempts, failures, expires_at) from waybill.jobs"))
        .containsExactly("(2,0,)");
    assertThat(cli.run("replay", rig.queue, "@a").orFail())
        .contains("replayed 0 jobs", "@a is done");
    eventually(
        () ->
            assertThat(timeline("@a"))
                .containsSubsequence(
                    "stored by " + Subcommand.actor(),
                    "dispatch 1: confirmed",
                    "attempt 1 started",
                    "delivery of dispatch 1: nack sent",
                    "replayed by " + Subcommand.actor(),
                    "dispatch 2: confirmed",
                    "attempt 2 started",
                    "attempt 2 done, and its result committed",
                    "delivery of dispatch 2: ack sent"));
    assertThat(cli.run("show", rig.queue, "@a").orFail()).contains("broken").doesNotContain("\033");
  }

  @Test
  void cancelledAttemptCommitsNothingAndPauseHoldsNewJobs() {
    var gates = new Gates();
    rig.worker("", gates);
    cli.feed("{\"id\":\"a\"}", "submit", rig.queue).orFail();
    gates.awaitRun("a");

    assertThat(cli.run("cancel", rig.queue, "a", "a").orFail()).contains("cancelled 1 job");
    assertThat(cli.run("cancel", rig.queue, "a").orFail()).contains("a was already cancelled");
    gates.open("a");
    eventually(() -> assertThat(rig.receipts("a", "delivery")).containsExactly("nack sent"));
    assertThat(rig.job("a", "state || coalesce(result_text, '')")).isEqualTo("cancelled");
    assertThat(timeline("a"))
        .containsSubsequence("attempt 1 started", "cancelled by " + Subcommand.actor());

    cli.run("pause", rig.queue, "--reason", "upgrade").orFail();
    assertThat(cli.run("pause", rig.queue).orFail()).contains("already paused");
    cli.run("replay", rig.queue, "a").orFail();
    eventually(() -> assertThat(rig.amqp.consumerCount(rig.queue)).isZero());
    JsonNode status = Cli.json(cli.run("status", "--json")).at("/queues/0");
    assertThat(status.get("pauseReason").asText()).startsWith("upgrade");
    assertThat(status.at("/jobs/queued").asInt() + status.at("/jobs/pending").asInt()).isEqualTo(1);
    assertThat(status.get("oldestWaitingSeconds").isNumber()).isTrue();
    assertThat(status.get("workers").size()).isEqualTo(1);

    cli.run("resume", rig.queue).orFail();
    rig.awaitState("a", "done");
  }

  @Test
  void handOffWithNoReceiptIsShownAsThat() {
    var worker = rig.worker("", exchange -> {});
    cli.feed("{\"id\":\"a\"}", "submit", rig.queue, "--wait").orFail();
    eventually(() -> assertThat(rig.receipts("a", "delivery")).isNotEmpty());
    worker.close();
    rig.db.execute("truncate waybill.receipt, waybill.receipt_batch");

    assertThat(timeline("a"))
        .endsWith(
            "dispatch 1: no receipt",
            "attempt 1 started",
            "attempt 1 done, and its result committed",
            "delivery: ack required, no receipt");
  }

  @Test
  void prunedJobIsStillKnownButCannotBeReplayed() throws Exception {
    var worker =
        rig.worker(
            "",
            exchange -> {
              if (Rig.jobId(exchange).equals("bad")) {
                throw new PermanentFailure("no");
              }
            });
    cli.feed(
        "{\"id\":\"bad\"} {\"id\":\"a\",\"n\":1}" + "{}".repeat(1100),
        "submit",
        rig.queue,
        "--wait");
    eventually(() -> assertThat(rig.receipts("bad", "letter")).isNotEmpty());
    worker.close();

    assertThat(cli.run("prune", "--older-than", "1h").orFail()).contains("pruned 0 jobs");
    assertThat(cli.run("prune", "--older-than", "0").orFail()).contains("pruned 1101 jobs");
    assertThat(rig.job("bad", "error")).isEqualTo("no");
    assertThat(cli.run("prune", rig.queue, "--older-than", "0", "--dead").orFail())
        .contains("pruned 1 job");

    for (String table :
        List.of("job where payload is not null", "receipt", "receipt_batch", "event")) {
      assertThat(rig.db.number("select count(*) from waybill." + table)).as(table).isZero();
    }
    assertThat(cli.run("results", rig.queue).err()).contains("left out 1101 jobs");
    assertThat(cli.run("replay", rig.queue, "bad").err()).contains("was pruned");
    assertThat(cli.run("replay", rig.queue, "--dead").orFail()).contains("replayed 0 jobs");
    assertThat(cli.feed("{\"n\":1.0,\"id\":\"a\"}", "submit", rig.queue).orFail())
        .contains("1 already known");
    assertThat(cli.feed("{\"n\":2,\"id\":\"a\"}", "submit", rig.queue).code()).isEqualTo(2);
  }

  @Test
  void workerPrunesByItselfWhenGivenARetention() {
    rig.set("waybill.retention", "200ms").worker("", exchange -> {});
    cli.feed("{\"id\":\"a\"}", "submit", rig.queue).orFail();
    eventually(() -> assertThat(rig.job("a", "pruned_at")).isNotNull());
    assertThat(rig.job("a", "state")).isEqualTo("done");
  }

  private List<String> timeline(String id) {
    return Cli.json(cli.run("show", rig.queue, id, "--json"))
        .get("timeline")
        .findValuesAsText("text");
  }
}

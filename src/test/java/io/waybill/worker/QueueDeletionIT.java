package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.broker.BrokerProbe;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.Test;

class QueueDeletionIT extends ParkingRig {
  @Test
  void queueGoesOnlyOnceNothingNeedsItAndThenLeavesNoTrace() throws Exception {
    String other = rig.anotherQueue();
    Application worker = rig.worker("rate=1000/1s&ordered=true&cron=@yearly", exchange -> {});
    Application neighbour =
        rig.start(
            routes ->
                routes
                    .from("waybill:" + other)
                    .to("waybill-map:" + rig.queue)
                    .to("waybill-await:go"));
    ProducerTemplate route = neighbour.context().createProducerTemplate();
    route.sendBody(rig.uri(""), "1");
    rig.db.execute(
        "select waybill.submit(?, 'a', '1', in_group => 'g', tenant => 'acme')", rig.queue);
    rig.db.execute("select waybill.submit(?, 'a', '[]', 'h', ?)", other, rig.queue);
    awaitCount("done", 2);
    Rig.eventually(() -> assertThat(refusal()).contains("runs it; stop that first"));
    worker.close();
    rig.db.execute("select waybill.submit(?, 'parent', '[1]')", other);
    awaitCount("parked", 2);

    feed(
            IntStream.range(0, 600).mapToObj(n -> n + "\n").collect(Collectors.joining()),
            "submit",
            "-")
        .orFail();
    assertThat(refusal()).contains("601 of its jobs are unfinished");
    cli("cancel", "--all").orFail();
    assertThat(refusal())
        .contains("job 'parent' in " + other + " needs the results of its children");
    new Cli(rig).run("erase", other, "parent").orFail();
    assertThat(refusal()).contains("the group 'h' in " + other + " submits a job to it");
    new Cli(rig).run("cancel", other, "h/a").orFail();
    awaitCount("queued", 1);
    cli("cancel", "--all").orFail();

    rig.publish("unseen", "1");
    assertThat(refusal()).contains("messages on the broker that the ledger has never seen");
    Rig.eventually(() -> assertThat(rig.amqp.messageCount(rig.queue)).isPositive());
    rig.db.execute("select waybill.submit(?, 'unseen', '1')", rig.queue);
    awaitCount("queued", 1);
    cli("cancel", "unseen").orFail();

    assertThat(delete().orFail()).isEqualTo("deleted " + rig.queue + " with 605 jobs\n");
    try (BrokerProbe broker = new BrokerProbe(rig.wire.url())) {
      assertThat(broker.topology().readyMessages(rig.queue)).isEmpty();
      assertThat(broker.topology().readyMessages(rig.queue + ".dead")).isEmpty();
    }
    assertThat(Servers.shared().dump(rig.db).lines().filter(line -> line.contains(rig.queue)))
        .as("but for the other queue's step and timeline")
        .allMatch(line -> line.contains("waybill-map:") || line.contains("children in"));
    assertThat(
            rig.db.column(
                "select grp from waybill.group_count except select id from waybill.job_group"))
        .isEmpty();
    assertThat(
            rig.db.column(
                "select unnest(jobs) from waybill.receipt_batch except select seq from waybill.job"))
        .isEmpty();
    assertThatThrownBy(() -> route.sendBody(rig.uri(""), "2"))
        .rootCause()
        .hasMessageStartingWith("unknown queue '" + rig.queue);
    assertThatThrownBy(
            () ->
                route.sendBodyAndHeaders(
                    "waybill:" + other,
                    List.of(),
                    Map.of(
                        WaybillHeaders.SUBMIT_GROUP, "h", WaybillHeaders.SUBMIT_THEN, rig.queue)))
        .hasStackTraceContaining("unknown queue '" + rig.queue);
    rig.db.execute("select waybill.submit(?, 'orphans', '[1]')", other);
    Rig.eventually(
        () ->
            assertThat(rig.db.column("select error from waybill.jobs where id = 'orphans'").get(0))
                .contains("unknown queue"));
    assertThat(refusal()).contains("unknown queue");
  }

  @Test
  void submitThatIsOpenMeanwhileKeepsTheQueueAndARerunEndsTheDeletion() throws Exception {
    rig.register("");
    try (Connection open = rig.db.connect();
        Statement submit = open.createStatement()) {
      open.setAutoCommit(false);
      submit.execute("select waybill.submit('" + rig.queue + "', 'a', '1')");
      CompletableFuture<String> deleting = CompletableFuture.supplyAsync(this::refusal);
      Rig.eventually(
          () ->
              assertThat(
                      rig.db.number(
                          "select count(*) from pg_locks where not granted and relation = 'waybill.job'::regclass"))
                  .isPositive());
      open.commit();
      assertThat(deleting.join()).contains("1 of its jobs is unfinished");
    }
    cli("cancel", "a").orFail();
    assertThat(delete().orFail()).endsWith("with 1 job\n");
    assertThat(rows("queue")).isZero();
  }

  @Test
  void queueThatOthersManageStaysOnTheBrokerWithItsMessages() throws Exception {
    rig.amqp.queueDeclare(rig.queue, true, false, false, Map.of());
    rig.register("declare=false");
    rig.publish("theirs", "1");
    assertThat(delete().orFail()).contains("the broker keeps it");
    assertThat(rows("queue")).isZero();
    assertThat(rig.amqp.messageCount(rig.queue)).isOne();
  }

  private Child.Exit delete() {
    return new Cli(rig).run("queue", "delete", rig.queue);
  }

  private String refusal() {
    Child.Exit exit = delete();
    assertThat(exit.code()).as(exit.toString()).isEqualTo(2);
    return exit.err();
  }
}

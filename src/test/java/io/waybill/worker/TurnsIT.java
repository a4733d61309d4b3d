package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.support.Child;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Who goes next when jobs have tenants, groups or a high priority. */
class TurnsIT extends ParkingRig {
  private final Semaphore permits = new Semaphore(0);
  private final Gates gates = new Gates();

  @Test
  void tenantsGroupsAndPlainJobsGoRoundAndWaitingIsNoTrouble() {
    rig.register("");
    assertThat(submit("a", 40, "--tenant", "A").code()).isZero();
    submit("b", 3, "--tenant", "B");
    submit("c", 3, "--group", "c");
    submit("p", 3);
    assertThat(rig.count("pending")).isEqualTo(49);

    inTurn("");
    awaitCount("done", 49);
    assertThat(order().substring(0, 16).replace("a", "")).hasSize(9);
    assertThat(
            ran.stream()
                .filter(id -> id.startsWith("a"))
                .map(id -> Integer.valueOf(id.substring(1))))
        .isSorted();
  }

  @Test
  void lateTenantAndUrgentJobPassABacklogOfWhichOnlyAWindowIsOnTheBroker() {
    stepwise("");
    submit("a", 200, "--tenant", "A");
    Rig.eventually(() -> assertThat(rig.count("queued")).isPositive());
    submit("b", 2, "--tenant", "B");
    submit("u", 1, "--tenant", "A", "--priority", "high");
    rig.awaitState("u0", "queued");
    assertThat(rig.count("pending")).isGreaterThan(190);

    permits.release(203);
    awaitCount("done", 203);
    assertThat(order().indexOf('u')).isLessThan(5);
    assertThat(order().lastIndexOf('b')).isLessThan(20);
  }

  @Test
  void urgentJobPassesAPlainBacklogOnABrokerThatHasPriorities() {
    stepwise("");
    submit("p", 200);
    submit("u", 1, "--priority", "high");
    rig.awaitState("u0", "queued");
    permits.release(201);
    awaitCount("done", 201);

    if (rig.isRabbitMq3()) {
      assertThat(order()).endsWith("u");
    } else {
      assertThat(order().indexOf('u')).isLessThan(6);
    }
  }

  @Test
  void highJobsTakeAtMostTwoTurnsInThreeEvenUnderACap() {
    rig.register("");
    submit("n", 6, "--tenant", "A");
    submit("h", 12, "--tenant", "A", "--priority", "high");
    inTurn("&tenantConcurrency=1");
    awaitCount("done", 18);

    assertThat(order()).isEqualTo("hhn".repeat(6));
  }

  @Test
  void capHoldsAcrossWorkersStaleMessagesAndACancelAndTakesNoSlotFromOthers() throws Exception {
    worker("concurrency=2&tenantConcurrency=2", route -> route.process(gates));
    worker("concurrency=2&tenantConcurrency=2", route -> route.process(gates));
    // With both jobs on one worker, the stale message could wait there for a slot.
    Rig.eventually(() -> assertThat(rig.amqp.consumerCount(rig.queue)).isEqualTo(2));
    submit("a", 5, "--tenant", "A");
    gates.awaitRun("a0", "a1");
    rig.publish("a4", "{\"id\":\"a4\"}");
    Rig.eventually(() -> assertThat(rig.receipts("a4", "delivery")).containsExactly("nack sent"));
    cli("cancel", "a0").orFail();

    gates.open("b0", "b1", "b2");
    submit("b", 3, "--tenant", "B", "--wait");
    assertThat(gates.runs()).containsExactlyInAnyOrder("a0", "a1", "b0", "b1", "b2");
    gates.open("a0");
    gates.awaitRun("a2");
    assertThat(rig.count("pending")).isEqualTo(2);
    gates.open("a1", "a2", "a3", "a4");
    awaitCount("done", 7);
    assertThat(rows("lingering")).isZero();
  }

  @Test
  void orderHoldsThroughRetriesWaitsChildrenDeathsAndReplays() throws Exception {
    AtomicBoolean mended = new AtomicBoolean();
    worker(
        "ordered=true&backoff=200ms",
        route ->
            route
                .filter(exchange -> Rig.jobId(exchange).equals("a2"))
                .setBody()
                .constant(List.of(1, 2))
                .to("waybill-map:" + rig.queue)
                .end()
                .filter(exchange -> Rig.jobId(exchange).equals("a4"))
                .to("waybill-await:go")
                .end()
                .process(
                    exchange -> {
                      String id = Rig.jobId(exchange);
                      ran.add(
                          id.length() > 2
                              ? "child of " + exchange.getMessage().getHeader(WaybillHeaders.TENANT)
                              : id);
                      if (id.equals("a1") && ran.size() == 2) {
                        throw new IllegalStateException("once");
                      } else if (id.equals("a3") && !mended.get()) {
                        throw new PermanentFailure("bad");
                      }
                    }));
    submit("z", 1, "--tenant", "A", "--at", "1h");
    submit("a", 6, "--tenant", "A");
    rig.awaitState("a4", "parked");
    rig.publish("a5", "{\"id\":\"a5\"}");
    mended.set(true);
    cli("replay", "a3").orFail();
    submit("u", 1, "--tenant", "A", "--priority", "high");
    submit("b", 1, "--tenant", "B", "--wait");
    cli("signal", "a4", "go").orFail();
    awaitCount("done", 10);

    assertThat(ran)
        .containsExactly(
            "a0", "a1", "a1", "child of A", "child of A", "a2", "a3", "b0", "a4", "a5", "a3", "u0");
  }

  @Test
  void jobsThatWereOutBeforeAQueueBecameOrderedTakeTheirTurnsAnewAndCanGoFreeAgain() {
    Application before = worker("concurrency=4", route -> route.process(gates));
    cli("pause").orFail();
    submit("a", 12, "--tenant", "A");
    awaitCount("queued", 8);
    before.close();

    Application ordered = worker("concurrency=4&ordered=true", route -> route.process(gates));
    cli("resume").orFail();
    gates.open("a0", "a1").awaitRun("a2");
    assertThat(gates.runs()).containsExactly("a0", "a1", "a2");
    cli("pause").orFail();
    gates.open("a2");
    ordered.close();

    worker("concurrency=9", route -> route.process(gates));
    cli("resume").orFail();
    gates.awaitRun("a4", "a11");
    IntStream.range(0, 12).forEach(i -> gates.open("a" + i));
    awaitCount("done", 12);
  }

  @Test
  void ttlCountsTheWaitForATurn() {
    worker("tenantConcurrency=1", route -> route.process(gates));
    submit("a", 1, "--tenant", "A");
    submit("late", 1, "--tenant", "A", "--ttl", "200ms");
    rig.awaitState("late0", "dead");

    assertThat(rig.job("late0", "error")).contains("expired");
    gates.open("a0");
  }

  @Test
  void everyFrontNamesATenantWhoseIdsAreItsOwnAndWhoseJobsPassItOn() {
    String next = rig.anotherQueue();
    Application worker =
        rig.start(
            routes -> {
              routes
                  .from(rig.uri(""))
                  .setHeader(WaybillHeaders.SUBMIT_ID)
                  .header(WaybillHeaders.JOB_ID)
                  .to("waybill:" + next);
              routes.from("waybill:" + next).log("next");
            });
    feed("{\"who\": \"A\"} {\"who\": 7}", "submit", "--tenant-field", "who").orFail();
    feed("1", "submit", "--tenant", "A").orFail();
    feed("1", "submit", "--tenant", "B").orFail();
    rig.db.column(
        "select waybill.submit(?, 'sql', '1', tenant => 'C', priority => 'high')", rig.queue);
    worker
        .context()
        .createProducerTemplate()
        .sendBodyAndHeaders(
            rig.uri(""),
            "1",
            Map.of(WaybillHeaders.SUBMIT_TENANT, "D", WaybillHeaders.SUBMIT_PRIORITY, "high"));
    awaitCount("done", 12);

    assertThat(rig.db.column("select tenant from waybill.jobs where queue = ? order by 1", next))
        .containsExactly("7", "A", "A", "B", "C", "D");
    assertThat(rig.db.column("select tenant from waybill.jobs where priority = 'high' order by 1"))
        .containsExactly("C", "D");
    assertThat(feed("{\"id\": \"sql\"}", "submit", "--tenant", "A").err())
        .contains("already used in " + rig.queue + ". Nothing");
    assertThatThrownBy(() -> rig.db.column("select waybill.submit(?, 'sql', '1')", rig.queue))
        .hasMessageContaining("already used");
    assertThat(feed("{}", "submit", "--tenant-field", "who").err())
        .contains("no field 'who' to take its tenant from");
    assertThat(feed("{}", "submit", "--priority", "urgent").err()).contains("normal or high");
  }

  private void inTurn(String options) {
    permits.release(1000);
    stepwise(options);
  }

  private void stepwise(String options) {
    worker(
        "concurrency=1" + options,
        route ->
            route.process(
                exchange -> {
                  permits.acquire();
                  ran.add(Rig.jobId(exchange).replaceFirst(".*/", ""));
                }));
  }

  /** The first letter of each job that ran. */
  private String order() {
    return ran.stream().map(id -> id.substring(0, 1)).collect(Collectors.joining());
  }

  private Child.Exit submit(String prefix, int count, String... options) {
    Child.Exit exit =
        feed(
            IntStream.range(0, count)
                .mapToObj(i -> "{\"id\":\"" + prefix + i + "\"}")
                .collect(Collectors.joining("\n")),
            "submit",
            options);
    exit.orFail();
    return exit;
  }
}

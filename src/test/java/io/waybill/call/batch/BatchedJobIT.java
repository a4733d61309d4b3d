package io.waybill.call.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.call.batch.BatchProvider.Gate;
import io.waybill.call.batch.BatchProvider.Point;
import io.waybill.job.Priority;
import io.waybill.job.submit.Membership;
import io.waybill.runtime.Progress;
import io.waybill.support.Rig;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Batches beside budgets, and beside what an operator does to a job. */
class BatchedJobIT extends BatchRig {
  private static final Membership ACME = Membership.of(null, null, "acme", Priority.NORMAL);

  @Test
  void estimatesAreHeldAgainstABudgetThroughARestartOnceAFewDirectCallsHaveShownThem() {
    provider.hold(true);
    Application first = worker("batch=24h&maxTokens=20");
    ops.spending().capTenant("acme", "0.005");
    submit(0, 40, ACME);
    Rig.eventually(() -> assertThat(atRest()).isEqualTo(40));
    assertThat(provider.billedDirectly()).isBetween(1, 4);
    long parked = rig.count("parked");
    // Each is held at half of 0.0004, and a quarter more.
    assertThat(parked).isBetween(14L, 20L);
    first.close();

    worker("batch=24h&maxTokens=20");
    submit(40, 1, ACME);
    Rig.eventually(() -> assertThat(atRest()).isEqualTo(41));
    assertThat(rig.count("parked")).isEqualTo(parked);

    provider.hold(false);
    soon(
        () -> {
          provider.finish();
          assertThat(provider.billedInBatches())
              .as("what was held in excess is free again")
              .isGreaterThan((int) parked);
        });
    assertThat(rig.db.number("select 1000000 * sum(cost) from waybill.calls"))
        .isLessThanOrEqualTo(5250);
  }

  @Test
  void jobThatIsCancelledErasedOrReplayedFreshLeavesABatchThatIsNotYetSent() {
    provider.refuse(BatchProvider.Kind.UPLOAD, 1000, 503);
    worker("batch=24h");
    submit(4);
    await("parked", 4);

    ops.control().cancel(rig.queue, List.of("j0", "j2"), "test");
    ops.erasure().jobs(rig.queue, List.of("j1"), "test", Progress.NONE);
    assertThat(storedPrompts()).contains("j3").doesNotContain("j1");
    ops.control().replay(rig.queue, List.of("j2"), true, "test");
    gather(2);
    provider.stopRefusing();

    await("done", 2);
    assertThat(provider.billedInBatches()).isEqualTo(2);
    assertThat(provider.billedTwice()).isEmpty();
    assertThat(rig.db.column("select id from waybill.calls order by id"))
        .containsExactly("j2", "j3");
    assertThat(rig.db.column("select trim_scale(spent) from waybill.model"))
        .containsExactly("0.0004");
  }

  @Test
  void laterReplyIsBilledAndIsKeptOnlyForAJobThatWasOnlyCancelled() {
    provider.hold(true);
    worker("batch=24h");
    submit(4);
    gather(4);
    awaitOpen(1);
    ops.control().cancel(rig.queue, List.of("j0", "j2"), "test");
    ops.erasure().jobs(rig.queue, List.of("j1"), "test", Progress.NONE);
    ops.control().replay(rig.queue, List.of("j2"), false, "test");
    Rig.eventually(
        () -> assertThat(rig.events("j2")).filteredOn(event -> event.equals("parked")).hasSize(2));

    provider.finish();

    await("done", 2);
    assertThat(rig.db.column("select trim_scale(cost) from waybill.calls"))
        .containsOnly("0.0002")
        .hasSize(4);
    assertThat(rig.db.number("select count(*) from waybill.checkpoint")).isEqualTo(1);
    ops.control().replay(rig.queue, List.of("j0"), false, "test");
    await("done", 3);
    assertThat(provider.sizes()).containsExactly(4);
    assertThat(provider.billedTwice()).isEmpty();
    Rig.eventually(() -> assertThat(provider.files()).isEmpty());
  }

  @Test
  void bodyThatIsAStreamIsStillThereForTheDirectCallAfterTheDeadline() {
    provider.hold(true);
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .streamCache(false)
                .setBody(job -> new ByteArrayInputStream("j0".getBytes(UTF_8)))
                .to("waybill-model:m?batch=1ms"));
    submit(1);

    await("done", 1);
    assertThat(rig.db.column("select result #>> '{}' from waybill.jobs")).containsExactly("re: j0");
  }

  @Test
  void batchThatNoJobWaitsForIsCancelled() {
    provider.hold(true);
    worker("batch=24h");
    submit(2);
    gather(2);
    awaitOpen(1);

    ops.control().cancel(rig.queue, List.of("j0", "j1"), "test");

    soon(() -> assertThat(rig.db.number("select count(*) from waybill.call")).isZero());
    assertThat(provider.cancels()).hasSize(1);
    assertThat(provider.billedInBatches()).isZero();
    assertThat(storedPrompts()).isEmpty();
  }

  @Test
  void callThatWasHeldForAJobWhichCouldNotParkIsTakenBack() {
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .process(exchange -> exchange.getIn().setHeader("lock", new Object()))
                .to("waybill-model:m?batch=24h"));
    submit(1);

    await("dead", 1);
    assertThat(rig.job("j0", "error")).contains("header 'lock'");
    Rig.eventually(
        () ->
            assertThat(rig.db.column("select trim_scale(spent) from waybill.model"))
                .containsExactly("0"));
    assertThat(rig.db.number("select count(*) from waybill.call")).isZero();
  }

  @Test
  void slowProviderHoldsUpNoOtherModelsBatch() {
    BatchProvider other = rig.closeLater(new BatchProvider());
    rig.set("waybill.model.other.url", other.url())
        .set("waybill.model.other.key", BatchProvider.KEY);
    rig.set("waybill.model.other.model", "small");
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .choice()
                .when(routes.body().isEqualTo("j0"))
                .to("waybill-model:m?batch=24h")
                .otherwise()
                .to("waybill-model:other?batch=24h"));
    try (Gate hanging = provider.blockAt(Point.UPLOAD)) {
      submit(1);
      gather(1);
      hanging.awaitReached();
      submit(1, 1, Membership.NONE);

      await("done", 1);
      assertThat(other.billedInBatches("j1")).isEqualTo(1);
    }
  }

  @Test
  void pollsThatHangHoldUpNoNewBatch() {
    provider.hold(true);
    worker("batch=24h");
    for (int i = 0; i < 4; i++) {
      submit(i, 1, Membership.NONE);
      awaitOpen(i + 1);
    }
    List<Gate> polls = Stream.generate(() -> provider.blockAt(Point.POLL)).limit(4).toList();
    polls.forEach(rig::closeLater);
    soon(() -> assertThat(polls).allMatch(Gate::isReached));

    submit(4, 1, Membership.NONE);

    awaitOpen(5);
  }

  private long atRest() {
    return rig.db.number(
        "select (select count(*) from waybill.live where wait_kind is not null) + (select count(*) from waybill.finished)");
  }

  private List<String> storedPrompts() {
    return rig.db.column(
        "select substring(convert_from(body, 'UTF8') from 'j\\d') from waybill.batch_request where body is not null");
  }
}

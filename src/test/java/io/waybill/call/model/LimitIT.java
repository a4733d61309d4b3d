package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.ops.Operations;
import io.waybill.support.Rig;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Limits hold across workers. How closely they are approached is {@link ModelBench}'s to show. */
class LimitIT extends ModelRig {
  @Test
  void workersShareMaxConcurrentAndAJobCancelledWhileItWaitsIsNotPaidFor() {
    set("maxConcurrent", "3");
    Semaphore replies = new Semaphore(0);
    server.answer(
        request -> {
          replies.acquire();
          return StandIn.echo(request);
        });
    worker("concurrency=4&prefetch=4");
    Operations operations = Operations.of(worker("concurrency=4&prefetch=4").node());
    submitMany(20);
    Rig.eventually(() -> assertThat(rig.count("running")).isEqualTo(8));
    awaitRequests(3);
    List<String> waiting =
        rig.db.column(
            "select id from waybill.jobs where state = 'running'"
                + " and id not in (select id from waybill.calls) limit 1");
    operations.control().cancel(rig.queue, waiting, "test");
    replies.release(20);
    awaitDone(19);

    assertThat(server.mostInFlight()).isEqualTo(3);
    assertThat(server.count()).isEqualTo(19);
  }

  @Test
  void callOfADeadWorkerIsUnknownAndKeepsNoPlace() {
    set("maxConcurrent", "1");
    worker("");
    rig.db.execute(
        "insert into waybill.call (worker, number, claim, started_at, reserved_tokens, attempt,"
            + " queue, id, name, model)"
            + " values (1, 1, 1, now() - interval '1m', 9, 1, ?, 'j0', 'm', 'small')",
        rig.queue);
    submitMany(1);
    awaitDone(1);

    assertThat(calls("j0", "outcome || ' ' || gave_result"))
        .containsExactly("unknown false", "ok true");
  }

  @Test
  void workersShareRequestsAndTokensPerMinute() {
    // 20 calls a second, and tokens for 30 usual calls, or for 5 that ask for 620.
    set("requestsPerMinute", "1200").set("tokensPerMinute", "216000");
    worker("");
    worker("");
    submitMany(25);
    awaitDone(25);
    assertThat(mostInASecond("waybill.calls")).isLessThanOrEqualTo(20);

    for (int i = 0; i < 9; i++) {
      rig.submit("long" + i, "{\"messages\": [], \"max_tokens\": 620}");
    }
    awaitDone(34);
    assertThat(mostInASecond("waybill.calls where id like 'long%'")).isLessThanOrEqualTo(6);
  }

  @Test
  void workersKeepToTheLimitsThatRepliesState() {
    server.answer(request -> StandIn.echo(request).with("x-ratelimit-limit-requests", "600"));
    worker("");
    worker("");
    rig.submit("first", "\"first\"");
    awaitDone(1);
    Rig.eventually(
        () ->
            assertThat(rig.db.number("select stated_requests from waybill.target")).isEqualTo(10));
    submitMany(22);
    awaitDone(23);

    assertThat(mostInASecond("waybill.calls where id <> 'first'")).isLessThanOrEqualTo(11);
  }

  @Test
  void refusalsTeachWhatTheServerAdmitted() {
    server.answer(
        request ->
            request.number() == 7 || request.number() == 9
                ? StandIn.rateLimit(20)
                : StandIn.echo(request));
    worker("concurrency=1");
    submitMany(8);
    awaitDone(8);

    assertThat(rig.db.column("select counted_rate between 7 / 60.0 and 7 from waybill.target"))
        .containsExactly("t");
  }

  @Test
  void workersShareAQueuesRateAndJobsWaitForItUnclaimed() {
    rig.worker("rate=10/s", exchange -> {});
    use(rig.worker("rate=10/s", exchange -> {}));
    submitMany(15);
    awaitDone(15);

    assertThat(
            rig.db.number(
                "select extract(epoch from max(started_at) - min(created_at)) * 10 from waybill.jobs"))
        .as("tenths of a second until the last claim")
        .isGreaterThanOrEqualTo(14);
    assertThat(rig.db.number("select count(*) from waybill.event")).isZero();
  }

  @Test
  void fasterRateDoesNotWaitOutTheGapOfTheOldOne() {
    Application slow = use(rig.worker("rate=1/1d", exchange -> {}));
    submitMany(2);
    awaitDone(1);
    slow.close();

    rig.worker("rate=10/s", exchange -> {});
    awaitDone(2);
  }

  private long mostInASecond(String calls) {
    return rig.db.number(
        "select max(n) from (select count(*) over (order by started_at range '1s' preceding) as n from "
            + calls
            + ") windows");
  }
}

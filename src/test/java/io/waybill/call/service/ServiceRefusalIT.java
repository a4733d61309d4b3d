package io.waybill.call.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import io.waybill.support.StubService.Answer;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A service that refuses everyone, or only some. A job's payload is its id's first word. */
class ServiceRefusalIT {
  @RegisterExtension final Rig rig = new Rig();
  private StubService service;

  @BeforeEach
  void startService() {
    service = rig.closeLater(new StubService());
    rig.set("waybill.service.ocr.url", service.origin());
  }

  @ParameterizedTest
  @CsvSource({"404, refused", "403, key", "307, refused", "502, down", "429, quota"})
  void serviceThatRefusesEveryoneKillsNobodyAndIsTriedByOneJobAtATime(int status, String pause) {
    rig.set("waybill.service.ocr.probeInterval", "500ms");
    service.answer(request -> Answer.of(status, "not now").with("Location", "/elsewhere"));
    worker("maxAttempts=1");
    submit("job", status == 429 ? 2 : 200, null);

    Rig.eventually(() -> assertThat(status()).contains("paused (" + pause + ")"));
    // Jobs that it has told to wait a second, or less, have come back by then.
    int before = service.seen().size();
    Rig.eventually(() -> assertThat(service.seen()).hasSizeGreaterThan(before + 1));
    String since = rig.db.column("select now()").get(0);
    int settled = service.seen().size();
    Rig.eventually(() -> assertThat(service.seen()).hasSizeGreaterThan(settled + 2));
    assertThat(
            rig.db.number(
                "select count(*) - ceil(2 * extract(epoch from now() - ?::timestamptz))"
                    + " from waybill.calls where started_at > ?::timestamptz",
                since,
                since))
        .as("calls beyond one in each interval")
        .isLessThanOrEqualTo(2);

    service.answer(StubService::echo);
    awaitCount("done", status == 429 ? 2 : 200);
    assertThat(status()).doesNotContain("paused");
    assertThat(service.seen())
        .as("nothing is invented")
        .allMatch(each -> each.uri().equals("/work") && each.body().equals("\"job\""));
  }

  @Test
  void tenantThatMeets429sFirstHoldsUpNoOther() {
    refuseBadJobs(Answer.of(429, "").with("Retry-After", "100"));
    worker("");
    submit("bad", 40, "A");
    Rig.eventually(() -> assertThat(postponed()).isEqualTo(40));
    int refused = service.seen().size();
    submit("good", 300, "B");

    awaitCount("done", 300);
    assertThat(service.seen()).hasSize(refused + 300);
    assertThat(postponed()).isEqualTo(40);
    assertThat(status()).doesNotContain("paused");
    assertThat(new Cli(rig).run("show", rig.queue, "bad-40").orFail())
        .contains("service " + service.origin() + " has asked it to wait");
  }

  @ParameterizedTest
  @CsvSource({"502", "404"})
  void badJobsThatCameFirstDieAndTheOthersGoOn(int status) {
    refuseBadJobs(Answer.of(status, "not this one"));
    worker("maxAttempts=2&backoff=10ms");
    rig.db.column(
        "select waybill.submit(?, word || '-' || n, to_jsonb(word))"
            + " from generate_series(1, 340) n, lateral (select case when n <= 40 then 'bad' else 'good' end as word) w",
        rig.queue);

    awaitCount("done", 300);
    awaitCount("dead", 40);
    assertThat(rig.db.column("select error from waybill.jobs where state = 'dead'"))
        .allMatch(error -> error.endsWith("HTTP " + status + ": not this one"));
  }

  @Test
  void loneBadJobWaitsUntilAnotherGetsThrough() {
    refuseBadJobs(Answer.of(401, "not this one"));
    worker("maxAttempts=1");
    submit("bad", 1, null);
    Rig.eventually(() -> assertThat(status()).contains("paused (key)"));

    submit("good", 1, null);

    rig.awaitState("good-1", "done");
    rig.awaitState("bad-1", "dead");
    assertThat(rig.job("bad-1", "error")).endsWith("HTTP 401: not this one");
  }

  @Test
  void jobForAHostThatIsGoneEndsAndFreesItsParentAndItsTenant() {
    StubService gone = new StubService();
    gone.close();
    String parents = rig.anotherQueue();
    rig.set("waybill.patience", "6s");
    rig.start(
        routes -> {
          routes.from(rig.uri("ordered=true")).toD("waybill-http:${body}/work");
          routes.from("waybill:" + parents).to("waybill-map:" + rig.queue + "?onFailure=continue");
        });
    String submit = "select waybill.submit(?, ?, ?::jsonb, tenant => 'A')";
    rig.db.column(submit, rig.queue, "first", '"' + gone.origin() + '"');
    rig.db.column(submit, rig.queue, "second", '"' + service.origin() + '"');
    rig.db.column(submit, parents, "parent", "[\"" + gone.origin() + "\"]");

    awaitCount("done", 2);
    assertThat(rig.job("first", "state || ': ' || error"))
        .startsWith("dead: service " + gone.origin() + ": cannot connect to")
        .endsWith("it has waited for 6s");
    assertThat(status()).doesNotContain(gone.origin());
  }

  @Test
  void pauseHoldsOnlyTheJobsForItsOriginAndEndsAtAResume() {
    StubService other = rig.closeLater(new StubService());
    service.answer(request -> Answer.of(401, "").with("Retry-After", "3600"));
    rig.start(routes -> routes.from(rig.uri("")).toD("waybill-http:${body}/work"));
    for (int i = 0; i < 10; i++) {
      rig.submit("waits" + i, '"' + service.origin() + '"');
    }
    Rig.eventually(
        () -> assertThat(status()).contains("service " + service.origin() + ": paused (key)"));
    rig.submit("passes", '"' + other.origin() + '"');
    rig.awaitState("passes", "done");

    service.answer(StubService::echo);
    assertThat(new Cli(rig).run("resume", "--service", service.origin() + "/").orFail())
        .contains("is resumed");
    awaitCount("done", 11);
    assertThat(rig.db.column("select attempts from waybill.jobs")).containsOnly("1");
  }

  @Test
  void backlogInAPausedQueueDoesNotTakeAllTheTriesOfAPause() {
    rig.set("waybill.service.ocr.probeInterval", "500ms");
    service.answer(request -> Answer.of(503, "down"));
    String other = rig.anotherQueue();
    rig.start(
        routes -> {
          routes.from(rig.uri("")).to("waybill-http:" + service.origin());
          routes.from("waybill:" + other).to("waybill-http:" + service.origin());
        });
    submit("job", 1, null);
    Rig.eventually(() -> assertThat(status()).contains("paused (down)"));
    rig.db.column("select waybill.submit(?, 'p' || n, '1') from generate_series(1, 300) n", other);
    Rig.eventually(() -> assertThat(postponed()).isEqualTo(301));
    new Cli(rig).run("pause", other).orFail();
    Rig.eventually(() -> assertThat(rig.amqp.consumerCount(other)).isZero());

    service.answer(StubService::echo);
    rig.awaitState("job-1", "done");
  }

  @Test
  void serviceThatHangsTakesTheAttemptsOfOnlyTheFirstFew() {
    rig.set("waybill.service.ocr.probeInterval", "200ms");
    service.answer(
        request -> {
          new CountDownLatch(1).await();
          return StubService.HANG_UP;
        });
    worker("timeout=500ms&maxAttempts=1&concurrency=4");
    submit("job", 40, null);
    Rig.eventually(() -> assertThat(postponed() + rig.count("dead")).isEqualTo(40));
    long first = rig.count("dead");
    assertThat(first).isBetween(4L, 7L);

    // The latest try still hangs when the next one ends the pause.
    int sent = service.seen().size();
    Rig.eventually(() -> assertThat(service.seen()).hasSizeGreaterThan(sent + 1));
    service.answer(StubService::echo);
    Rig.eventually(() -> assertThat(rig.count("done") + rig.count("dead")).isEqualTo(40));
    assertThat(rig.count("dead")).isEqualTo(first);
  }

  private void refuseBadJobs(Answer refusal) {
    service.answer(request -> request.body().contains("bad") ? refusal : StubService.echo(request));
  }

  private void worker(String options) {
    rig.start(
        routes -> routes.from(rig.uri(options)).to("waybill-http:" + service.origin() + "/work"));
  }

  private void submit(String word, int count, String tenant) {
    rig.db.column(
        "select waybill.submit(?, ? || '-' || n, to_jsonb(?::text), tenant => ?::text) from generate_series(1, ?) n",
        rig.queue,
        word,
        word,
        tenant,
        count);
  }

  /** The jobs that have gone back to wait. */
  private long postponed() {
    return rig.db.number("select count(distinct job) from waybill.event where kind = 'postponed'");
  }

  private String status() {
    return new Cli(rig).run("status").orFail();
  }

  private void awaitCount(String state, int count) {
    Rig.eventually(() -> assertThat(rig.count(state)).isEqualTo(count));
  }
}

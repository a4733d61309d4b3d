package io.waybill.call.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.AskAgain;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.call.batch.BatchServer.Form;
import io.waybill.job.submit.Membership;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A model step with {@code batch=}, as its route sees it. */
class HalfPriceIT extends BatchRig {
  @ParameterizedTest
  @EnumSource
  void requestsOfTwoWorkersTravelInOneBatchAtHalfThePrice(Form form) {
    speak(form);
    worker("batch=24h");
    worker("batch=24h");
    submit(50);

    assertAllAnsweredOnce(50);
    assertThat(provider.sizes()).containsExactly(50);
    assertThat(rig.db.number("select count(distinct worker) from waybill.call")).isEqualTo(2);
    assertThat(calls("j7", "concat_ws(' ', outcome, trim_scale(cost), gave_result, reuses)"))
        .containsExactly("ok 0.0002 t 0");
    assertThat(rig.job("j7", "attempts")).isEqualTo("1");
  }

  @Test
  void jobGoesOnAtItsStepWithWhatItHadAndEqualCallsStayApart() {
    AtomicInteger samples = new AtomicInteger();
    provider.answer(request -> request.reply("sample " + samples.incrementAndGet()));
    List<String> seen = new CopyOnWriteArrayList<>();
    start(
        routes -> {
          routes
              .from(rig.uri(""))
              .process(exchange -> seen.add("top"))
              .setHeader("kept", routes.constant("header"))
              .toV("waybill-checkpoint:direct:post", null, "posted")
              .toV("waybill-model:m?batch=24h", null, "first")
              .id("first")
              .toV("waybill-model:m?batch=24h", null, "second")
              .id("second")
              .toV("waybill-checkpoint:direct:post", null, "posted")
              .setBody(
                  routes.simple("${body} ${header.kept}, ${variable.first}, ${variable.second}"));
          routes
              .from("direct:post")
              .process(
                  post -> seen.add(post.getIn().getHeader(WaybillHeaders.CALL_ID, String.class)));
        });
    submit(1);
    gather(1);

    await("done", 1);
    assertThat(rig.job("j0", "result #>> '{}'")).isEqualTo("j0 header, sample 1, sample 2");
    assertThat(seen).hasSize(3).doesNotHaveDuplicates();
    assertThat(calls("j0", "gave_result")).containsExactly("t", "t");
  }

  @Test
  void stepTakesTheReplyToItsStoredRequestThoughADeployChangedItAndDroppedTheOption() {
    provider.hold(true);
    Application before = worker("batch=24h&system=old");
    submit(2);
    gather(2);
    awaitOpen(1);
    before.close();

    worker("system=new");
    provider.finish();

    assertAllAnsweredOnce(2);
    assertThat(provider.billedDirectly()).isZero();
  }

  @Test
  void badRepliesSpendAttemptsSoThatTheyAreNotBoughtForEver() {
    provider.answer(request -> request.reply(request.prompt().equals("j0") ? " " : "no"));
    start(
        routes ->
            routes
                .from(rig.uri("backoff=10ms&maxAttempts=2"))
                .to("waybill-model:m?batch=24h")
                .throwException(AskAgain.class, "it said no"));
    submit(2);
    gather(2);

    await("dead", 2);
    assertThat(rig.job("j0", "error")).contains("the reply has no text");
    assertThat(calls("j0", "outcome")).containsExactly("unusable", "unusable");
    assertThat(rig.job("j1", "error")).contains("it said no");
    assertThat(provider.billedInBatches("j1")).isEqualTo(2);
    assertThat(rig.db.number("select count(distinct deadline) from waybill.call where id = 'j1'"))
        .as("its deadline runs from its first request")
        .isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void whatExpiredOrFailedAtTheProviderJoinsTheNextBatch(Form form) {
    speak(form);
    Set<String> failed = ConcurrentHashMap.newKeySet();
    provider.answer(
        request ->
            failed.size() < 2 && failed.add(request.prompt())
                ? request.error(500, "server_error", "oops")
                : BatchProvider.echo(request));
    provider.hold(true);
    worker("batch=24h");
    submit(10);
    gather(10);
    awaitOpen(1);
    provider.hold(false);
    provider.expire(6);

    assertAllAnsweredOnce(10);
    assertThat(provider.sizes()).containsExactly(10, 6);
  }

  @Test
  void batchesThatComeToNothingTogetherDoubleTheRestOnce() {
    provider.hold(true);
    worker("batch=24h");
    for (int open = 1; open <= 4; open++) {
      submit(open - 1, 1, Membership.NONE);
      gather(open);
      awaitOpen(open);
    }
    // As after seven rests, so that the next one outlasts the polls of all four.
    rig.db.execute("insert into waybill.batch_target values ('m', 'small', now(), 7)");
    provider.hold(false);
    provider.expire(0);

    Rig.eventually(
        () -> {
          rig.db.execute("update waybill.batch set look_at = now() where look_at > now()");
          assertThat(rig.db.column("select id from waybill.batch where state = 'open'")).isEmpty();
        });
    assertThat(rig.db.number("select failures from waybill.batch_target")).isEqualTo(8);
    assertThat(
            rig.db.number(
                "select extract(epoch from next_at - now())::int from waybill.batch_target"))
        .isBetween(1L, 128L);
    assertAllAnsweredOnce(4);
    assertThat(provider.billedDirectly()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void atTheDeadlineOnlyWhatIsMissingIsAskedDirectlyAndOnlyOnceTheBatchHasEnded(Form form) {
    speak(form);
    provider.hold(true);
    provider.slowCancels(true);
    provider.finishOnCancel(3);
    worker("batch=1h");
    submit(5);
    gather(5);
    awaitOpen(1);
    skip("1 hour");
    Rig.eventually(() -> assertThat(provider.cancels()).hasSize(1));
    int polls = provider.calls(BatchProvider.Kind.POLL);
    soon(() -> assertThat(provider.calls(BatchProvider.Kind.POLL)).isGreaterThan(polls));
    assertThat(provider.billedDirectly()).isZero();

    provider.finish();

    assertAllAnsweredOnce(5);
    assertThat(provider.billedDirectly()).isEqualTo(2);
    assertThat(rig.db.column("select trim_scale(sum(cost)) from waybill.calls"))
        .containsExactly("0.0014");
  }

  @Test
  void shortDeadlineIsInABatchOfItsOwn() {
    provider.hold(true);
    start(
        routes ->
            routes
                .from(rig.uri(""))
                .choice()
                .when(routes.body().isEqualTo("j0"))
                .to("waybill-model:m?batch=1h")
                .id("soon")
                .otherwise()
                .to("waybill-model:m?batch=24h")
                .id("later"));
    submit(3);

    awaitOpen(2);
    skip("1 hour");

    rig.awaitState("j0", "done");
    awaitOpen(1);
    provider.finish();
    assertAllAnsweredOnce(3);
    assertThat(provider.billedInBatches()).isEqualTo(2);
  }

  @Test
  void requestsOwnErrorIsJudgedAsInADirectCall() {
    provider.answer(
        request ->
            switch (request.prompt()) {
              case "j0" -> request.error(400, "context_length_exceeded", "too long");
              case "j1" -> request.error(400, "odd", "a refusal of its own");
              default -> BatchProvider.echo(request);
            });
    worker("batch=24h");
    submit(3);
    gather(3);

    await("dead", 2);
    await("done", 1);
    assertThat(rig.job("j0", "error")).contains("too long");
    assertThat(calls("j0", "outcome")).containsExactly("rejected");
    assertThat(rig.job("j1", "error")).contains("a refusal of its own");
    assertThat(calls("j1", "batch_discount is not null")).startsWith("t", "t", "f");
  }

  @Test
  void linesThatFailedValidationDieAndTheRestJoinTheNextBatch() {
    provider.failValidation(request -> request.prompt().equals("j2"));
    worker("batch=24h");
    submit(5);
    gather(5);

    await("done", 4);
    assertThat(rig.job("j2", "state")).isEqualTo("dead");
    assertThat(provider.sizes()).containsExactly(5, 4);
    assertThat(provider.billedInBatches()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void fullQueueAtTheProviderMeansLessAtATimeAndSpendsNoAttempt(Form form) {
    speak(form);
    provider.limitQueue(12);
    worker("batch=24h");
    submit(20);
    gather(20);

    assertAllAnsweredOnce(20);
    assertThat(provider.billedInBatches()).isEqualTo(20);
  }

  @Test
  void serverWithNoBatchApiIsAskedDirectlyAtTheDeadlineAndOnlyThenItsFallback() {
    BatchProvider second = rig.closeLater(new BatchProvider());
    rig.set("waybill.model.second.url", second.url());
    rig.set("waybill.model.second.key", BatchProvider.KEY)
        .set("waybill.model.second.model", "other");
    provider.batchApi(false);
    provider.refuse(BatchProvider.Kind.DIRECT, 100, 503);
    worker("batch=24h&fallback=second");
    submit(2);
    gather(2);
    awaitTrouble(BatchReports.NO_API);
    assertThat(second.billedDirectly()).isZero();

    Rig.eventually(
        () -> {
          rig.db.execute("update waybill.batch_request set deadline = now()");
          assertThat(rig.count("done")).isEqualTo(2);
        });
    assertThat(second.billedDirectly()).isEqualTo(2);
    assertThat(calls("j0", "outcome")).startsWith("expired").endsWith("ok");
  }

  @Test
  void stepThatNoJobCouldGoOnAtIsRefusedAtTheStart() {
    assertThatThrownBy(
            () ->
                start(
                    routes ->
                        routes
                            .from(rig.uri(""))
                            .split(routes.body())
                            .to("waybill-model:m?batch=1h")))
        .hasStackTraceContaining("with batch= is a waiting step, and cannot stand inside split");
    assertThatThrownBy(
            () ->
                start(
                    routes ->
                        routes
                            .from(rig.uri(""))
                            .to("waybill-model:m")
                            .to("waybill-model:m?batch=1h")))
        .hasStackTraceContaining("give each an id");
    assertThatThrownBy(
            () ->
                start(
                    routes -> {
                      routes.from(rig.uri("")).to("direct:ask");
                      routes.from("direct:ask").to("waybill-model:m?batch=1h");
                    }))
        .hasStackTraceContaining("can stand only in a route that starts with");
    assertThatThrownBy(() -> worker("batch=1h&checkpoint=false"))
        .hasStackTraceContaining("cannot go with checkpoint=false");
  }
}

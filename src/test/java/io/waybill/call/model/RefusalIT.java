package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.model.StandIn.Answer;
import io.waybill.call.model.StandIn.Seen;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A refusal is the job's own only if it comes again while other calls get through. */
class RefusalIT extends ModelRig {
  @Test
  void oneJobInTwentyThatIsForbiddenDiesAndTheOthersNeverWait() {
    server.answer(
        request ->
            request.prompt().matches("j(19|39|59)")
                ? StandIn.error(403, "flagged", "Not allowed")
                : StandIn.echo(request));
    worker("concurrency=4");
    submitMany(60);
    awaitDone(57);

    for (String id : List.of("j19", "j39", "j59")) {
      rig.awaitState(id, "dead");
      assertThat(rig.job(id, "error")).contains("HTTP 403: Not allowed");
      assertThat(calls(id, "attempt || ' ' || outcome")).containsExactly("1 key", "1 key");
    }
    assertThat(handedBack()).isZero();
    assertThat(reports().paused()).isEmpty();
  }

  @Test
  void jobThatAloneMustWaitDoesSoAloneAndIsDeadAfterADay() throws Exception {
    Map<String, Answer> refusals =
        Map.of(
            "long", StandIn.rateLimit(86_400_000),
            "dear", StandIn.error(402, "", "Dearer than the balance"),
            "short", StandIn.rateLimit(20));
    server.answer(request -> refusals.getOrDefault(request.prompt(), StandIn.echo(request)));
    worker("maxAttempts=1");
    for (String id : refusals.keySet()) {
      rig.publish(id, "\"" + id + "\"");
    }
    for (String id : refusals.keySet()) {
      Rig.eventually(() -> assertThat(rig.events(id)).contains("postponed"));
    }
    assertThat(rig.db.column("select counted_rate from waybill.target")).containsExactly("0");
    submitMany(3);
    awaitDone(3);
    assertThat(rig.job("long", "due_at > now() + interval '23 hours'")).isEqualTo("t");
    assertThat(failures()).isZero();

    rig.db.execute("update waybill.call set started_at = started_at - interval '1 day'");
    rig.db.execute(
        "update waybill.live set due_at = now(), dispatch_at = now() where state = 'pending'");
    for (String id : refusals.keySet()) {
      rig.awaitState(id, "dead");
      assertThat(rig.job(id, "error")).contains("it has been refused for 1d");
    }
  }

  @Test
  void ownServerErrorFailsTheAttemptAndAHopelessRequestIsSentOnce() throws Exception {
    server.answer(
        request ->
            switch (request.prompt()) {
              case "crash" -> StandIn.error(500, "server_error", "Oops");
              case "typo" -> StandIn.error(404, "model_not_found", "No such model");
              default -> StandIn.echo(request);
            });
    worker("maxAttempts=2&backoff=10ms");
    rig.publish("typo", "\"typo\"");
    rig.awaitState("typo", "dead");
    assertThat(server.count()).isEqualTo(1);

    rig.publish("crash", "\"crash\"");
    rig.awaitState("crash", "dead");
    assertThat(calls("crash", "attempt")).containsExactly("1", "1", "2", "2");
  }

  @Test
  void accountThatRunsEmptyBetweenTwoRefusalsKillsNoJob() throws Exception {
    set("probeInterval", "100ms");
    Answer empty = StandIn.error(400, "invalid_request_error", "Your credit balance is too low");
    server.answer(
        request -> Set.of(1, 3, 4).contains(request.number()) ? empty : StandIn.echo(request));
    worker("maxAttempts=1");
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(server.seen()).extracting(Seen::prompt).startsWith("a", "Hi", "a", "Hi");
    assertThat(failures()).isZero();
  }

  @Test
  void refusedJobDoesNotWaitForASlowCallToEnd() throws Exception {
    server.answer(
        request -> {
          new CountDownLatch(request.number() == 1 ? 1 : 0).await();
          return request.number() == 2 ? StandIn.noQuota() : StandIn.echo(request);
        });
    worker("");
    rig.publish("slow", "\"slow\"");
    awaitRequests(1);
    rig.publish("a", "\"a\"");
    rig.awaitState("a", "done");

    assertThat(calls("a", "outcome")).containsExactly("quota", "ok");
    assertThat(calls("slow", "outcome")).containsExactly("in flight");
    server.close();
  }
}

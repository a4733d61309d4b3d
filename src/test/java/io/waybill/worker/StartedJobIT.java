package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.RetryLater;
import io.waybill.job.submit.NewJob;
import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A start ends a job's expiry, and an outcome ends the suspicion on it. */
class StartedJobIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void jobThatStartedInTimeRunsAgainAfterItsTtlHoweverItsAttemptEnded() {
    List<String> ids = List.of("failed", "postponed", "stopped");
    Set<String> started = ConcurrentHashMap.newKeySet();
    var first =
        rig.set("waybill.grace", "1s")
            .worker(
                "backoff=10ms",
                exchange -> {
                  String id = Rig.jobId(exchange);
                  boolean firstRun = started.add(id);
                  step.process(exchange);
                  if (firstRun) {
                    throw id.equals("failed")
                        ? new IllegalStateException("late")
                        : new RetryLater(Duration.ofMillis(10));
                  }
                });
    rig.submit("warm-up", "1");
    step.open("warm-up").awaitRun("warm-up");
    ids.forEach(
        id -> rig.submit(new NewJob(id, "1".getBytes(UTF_8), null, null, Duration.ofSeconds(3))));
    step.awaitRun(ids.toArray(String[]::new));
    eventually(
        () -> assertThat(rig.job("stopped", "started_at < now() - interval '3s'")).isEqualTo("t"));

    step.open("failed", "postponed");
    eventually(() -> assertThat(rig.count("running")).isEqualTo(1));
    first.close();
    rig.worker("", step.open("stopped"));

    ids.forEach(id -> assertThat(end(id)).as(id).isEqualTo("done"));
  }

  @Test
  void retryWhoseMessageOutlastsTheRoutesTtlIsDispatchedAgain() {
    Set<String> started = ConcurrentHashMap.newKeySet();
    rig.worker(
        "ttl=1s&concurrency=1&prefetch=1&backoff=10ms",
        exchange -> {
          step.process(exchange);
          if (Rig.jobId(exchange).equals("retried") && started.add("retried")) {
            // Behind the blocker, which takes the only slot as soon as this attempt ends.
            rig.submit("blocker", "1");
            throw new IllegalStateException("once");
          }
        });
    step.open("retried");
    rig.submit("retried", "1");

    eventually(() -> assertThat(rig.receipts("retried", "letter")).hasSizeGreaterThan(1));
    step.open("blocker");

    assertThat(end("retried")).isEqualTo("done");
    assertThat(rig.job("retried", "attempts")).isEqualTo("2");
  }

  @Test
  void suspectThatIsPostponedHoldsUpNoOtherSuspect() {
    rig.set("waybill.lapse", "1s").set("waybill.grace", "1s").register("");
    rig.submit("postponed", "1");
    rig.submit("other", "1");
    for (int round = 1; round <= 2; round++) {
      int runs = 2 * round;
      var doomed = rig.worker("", step);
      eventually(() -> assertThat(step.runs()).hasSize(runs));
      try (Fault cutOff = rig.sql.refuse()) {
        doomed.close();
      }
    }

    rig.worker(
        "",
        exchange -> {
          if (Rig.jobId(exchange).equals("postponed")) {
            throw new RetryLater(Duration.ofDays(1));
          }
        });

    rig.awaitState("other", "done");
    assertThat(rig.events("postponed")).contains("postponed");
    assertThat(rig.db.column("select interruptions from waybill.jobs")).containsExactly("2", "2");
  }

  private String end(String id) {
    eventually(() -> assertThat(rig.job(id, "finished_at")).isNotNull());
    return rig.job(id, "concat_ws(': ', state, error)");
  }
}

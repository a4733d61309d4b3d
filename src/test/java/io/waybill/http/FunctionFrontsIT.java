package io.waybill.http;

import static io.waybill.function.Functions.function;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.CallOptions;
import io.waybill.api.JobFunction;
import io.waybill.api.PermanentFailure;
import io.waybill.api.WaitTimedOut;
import io.waybill.cli.Cli;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What people see of a function, on the command line and over HTTP. */
class FunctionFrontsIT extends HttpRig {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final String stopped = rig.anotherQueue();
  private final String quick = rig.anotherQueue();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @Test
  void eachOfSeveralOpenWaitsIsShownAndSignalledByItsOwnDeadline() {
    run(
        (job, input) -> {
          job.model("draft", "a secret");
          job.submit("notify", quick, "a secret");
          try {
            job.step(
                "charge",
                () -> {
                  throw new PermanentFailure("declined");
                });
          } catch (PermanentFailure declined) {
            assertThat(declined).hasMessage("declined");
          }
          try {
            job.approved("hurry", null, Duration.ZERO);
          } catch (WaitTimedOut late) {
            job.approved("first", null);
          }
          return together(
              Stream.of(
                  () -> job.approved("legal", "a secret \0", Duration.ofDays(3)),
                  () -> job.approved("boss", null, Duration.ofDays(3)),
                  () -> job.map("pages", stopped, List.of(1, 2)),
                  Executors.callable(() -> job.sleep("nap", Duration.ofHours(1)))));
        });
    rig.submit("a", "7");
    rig.awaitState("a", "parked");
    assertThat(signal("first")).isEqualTo("true sent first to a");
    awaitShown("and 3 other waits");

    JsonNode shown = http.get(jobs + "/a").json();
    assertThat(steps(shown))
        .startsWith(
            "draft model done",
            "notify submit done",
            "charge step failed",
            "hurry signal timed out",
            "first signal done")
        .contains(
            "legal signal waiting", "boss signal waiting", "pages map waiting", "nap sleep waiting")
        .hasSize(9);
    assertThat(shown.get("checkpoints")).isEmpty();
    assertThat(with(Right.READ).get(jobs + "/a").body()).doesNotContain("a secret", "a summary");
    assertThat(Cli.json(new Cli(rig).run("show", rig.queue, "a", "--json")).get("steps"))
        .isEqualTo(shown.get("steps"));
    assertThat(hoursUntil(step(shown, "nap"))).isEqualTo(1);
    assertThat(List.of(step(shown, "legal"), shown.get("parked"), shown.at("/obstacles/0")))
        .allSatisfy(wait -> assertThat(hoursUntil(wait)).isEqualTo(72));
    assertThat(cli("show", "a"))
        .containsPattern("draft +model +done( +\\S+){3} +answered by small")
        .containsPattern("charge +step +failed( +\\S+){3} +declined")
        .containsPattern("pages +map +waiting( +\\S+){3} +2 jobs in " + stopped)
        .containsPattern("nap +sleep +waiting( +\\S+){3} +until 2")
        .containsOnlyOnce("attempt 1 started")
        .contains("attempt 1 went on");

    assertThat(signal("early"))
        .startsWith("false sent early to a; it is kept, but the job waits for the signal");
    assertThat(signal("first")).startsWith("false a already had first; the job waits for");
    assertThat(signal("hurry")).startsWith("false").contains("came too late");
    cli("pause");
    // The sleep's time is up, and theirs is not.
    rig.db.execute("update waybill.parked set wake_at = now() - interval '1 hour'");
    assertThat(signal("legal")).isEqualTo("true sent legal to a");
    rig.db.execute("update waybill.checkpoint set at = at - interval '4 days' where step = 'boss'");
    assertThat(signal("boss")).startsWith("false").contains("came too late");
    assertThat(steps(http.get(jobs + "/a").json()))
        .contains("legal signal done", "boss signal timed out", "nap sleep waiting");

    cli("cancel", "a");
    assertThat(steps(http.get(jobs + "/a").json())).contains("nap sleep dropped");
    cli("erase", "a");
    assertThat(steps(http.get(jobs + "/a").json())).isEmpty();
    assertThat(rig.db.number("select count(*) from waybill.checkpoint")).isZero();
  }

  @Test
  void waitThatLostARaceIsNotAwaitedAndChildrenAreCountedByQueue() {
    run(
        (job, input) -> {
          job.map("quick", quick, List.of(1, 2, 3));
          Future<?> loser = threads.submit(() -> job.approved("loser", null));
          job.step("race", () -> awaitShown("loser"));
          loser.cancel(true);
          return job.map("pages", stopped, List.of(1, 2));
        });
    rig.submit("a", "7");
    awaitShown("for 2 children in " + stopped + ")");

    JsonNode shown = http.get(jobs + "/a").json();
    assertThat(steps(shown)).contains("quick map done", "loser signal dropped");
    assertThat(shown.at("/children/queue").asText()).isEqualTo(stopped);
    assertThat(shown.at("/children/jobs/done").asInt()).isZero();
    assertThat(signal("loser")).startsWith("false").contains("waits for its children");
  }

  @Test
  void longListKeepsWhatIsOpenOrUnaskedAndAReplayShowsWhatItReuses() {
    run(
        (job, input) -> {
          job.model("draft", "hello");
          job.step(mended ? "new" : "old", () -> {});
          Future<?> open = threads.submit(() -> job.approved("go", null));
          job.step("begun", () -> awaitShown("go  "));
          together(
              IntStream.range(0, 250)
                  .mapToObj(i -> () -> job.step("s" + i, Integer.class, () -> i)));
          job.step(
              "flaky",
              () -> {
                if (!mended) {
                  throw new IOException("no luck");
                }
              });
          return open.get();
        });
    rig.submit("a", "7");
    rig.awaitState("a", "dead");
    assertThat(cli("show", "a")).containsPattern("flaky +step +failed .*no luck");
    mended = true;
    cli("replay", "a");
    rig.awaitState("a", "parked");

    JsonNode shown = http.get(jobs + "/a").json();
    assertThat(steps(shown))
        .hasSize(202)
        .startsWith("old step done")
        .contains("go signal waiting", "new step done", "flaky step done");
    assertThat(shown.get("steps").findValues("unasked")).filteredOn(JsonNode::asBoolean).hasSize(1);
    assertThat(cli("show", "a"))
        .containsPattern("old +step +done .*not asked for by the latest run")
        .contains("(54 earlier steps left out)", "attempt 2 reused recorded work (1 model reply)");

    cli("pause");
    cli("cancel", "a");
    new Cli(rig).run("replay", rig.queue, "a", "--fresh");
    assertThat(steps(http.get(jobs + "/a").json())).isEmpty();
  }

  @Test
  void batchedCallIsAWaitingStepBesideASignalAndALostFunctionIsCountedOnce() {
    run(
        (job, input) ->
            job.id().equals("b")
                ? job.map("pages", stopped, List.of(1))
                : together(
                    Stream.of(
                        () ->
                            job.model(
                                "later", "hello", CallOptions.DEFAULT.batch(Duration.ofHours(5))),
                        () -> job.approved("go", null))));
    rig.submit("a", "7");
    rig.submit("b", "7");
    rig.awaitState("a", "parked");
    rig.awaitState("b", "parked");

    JsonNode shown = http.get(jobs + "/a").json();
    assertThat(steps(shown)).containsExactlyInAnyOrder("later model waiting", "go signal waiting");
    assertThat(hoursUntil(step(shown, "later"))).isEqualTo(5);
    assertThat(shown.get("obstacles").findValuesAsText("by")).startsWith("signal", "batch");
    assertThat(new Cli(rig).run("status").orFail()).doesNotContain("lost a waiting step");

    worker.close();
    rig.worker("", this::echo);
    Rig.eventually(
        () ->
            assertThat(new Cli(rig).run("status").orFail())
                .containsOnlyOnce("lost a waiting step")
                .contains("2 jobs wait at the step waybill-function:f"));
  }

  private void run(JobFunction<Object, ?> code) {
    StubService model = rig.closeLater(new StubService());
    model.answer(request -> CHAT);
    rig.set("waybill.model.default.url", model.origin())
        .set("waybill.model.default.model", "small");
    rig.set("waybill.http.port", "0");
    use(
        rig.start(
            routes -> {
              routes.from(rig.uri("maxAttempts=1")).to(function("f", Object.class, code));
              routes.from("waybill:" + quick).process(this::echo);
              routes.from("waybill:" + stopped).to("waybill-await:never");
            }));
  }

  private int together(Stream<Callable<Object>> calls) throws Exception {
    List<Future<Object>> all = calls.map(threads::submit).toList();
    for (Future<Object> each : all) {
      each.get();
    }
    return all.size();
  }

  private String cli(String command, String... more) {
    return new Cli(rig)
        .run(Stream.concat(Stream.of(command, rig.queue), Stream.of(more)).toArray(String[]::new))
        .orFail();
  }

  private void awaitShown(String text) {
    Rig.eventually(() -> assertThat(cli("show", "a")).contains(text));
  }

  private String signal(String name) {
    Http.Answer answer = http.put(jobs + "/a/signals/" + name, "true");
    return answer.text("/awaited") + " " + answer.text("/message");
  }

  private static List<String> steps(JsonNode job) {
    return job.get("steps")
        .valueStream()
        .map(
            step ->
                String.join(
                    " ",
                    step.get("name").asText(),
                    step.get("kind").asText(),
                    step.get("state").asText()))
        .toList();
  }

  private static JsonNode step(JsonNode job, String name) {
    return job.get("steps")
        .valueStream()
        .filter(step -> step.get("name").asText().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static long hoursUntil(JsonNode wait) {
    return Duration.between(Instant.now(), Instant.parse(wait.get("until").asText()))
        .plusMinutes(30)
        .toHours();
  }
}

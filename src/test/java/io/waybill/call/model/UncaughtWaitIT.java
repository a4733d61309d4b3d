package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A job that must wait for a model does so, although its route catches every exception. */
class UncaughtWaitIT extends ModelRig {
  private static final int JOBS = 20;

  @Test
  void jobsOverTheirBudgetWaitForItAndNoneIsDoneWithTheCatchsText() {
    startCatchingWorker();
    // Enough for four calls.
    cli("", "budget", "--tenant", "A", "0.0016");
    String lines =
        String.join("\n", IntStream.range(0, JOBS).mapToObj(i -> "\"j" + i + "\"").toList());
    cli(lines, "submit", rig.queue, "-", "--tenant", "A");

    Rig.eventually(
        () -> {
          assertThat(rig.count("done")).isGreaterThanOrEqualTo(4);
          assertThat(rig.count("done") + rig.count("pending")).isEqualTo(JOBS);
        });
    assertThat(results()).hasSize(4).allMatch(result -> result.contains("re: j"));

    cli("", "budget", "--tenant", "A", "none");
    assertAllAreAnswered();
    assertThat(server.count()).isEqualTo(JOBS);
  }

  @Test
  void jobsWaitForARefusedKeyAndNoneIsDoneWithTheCatchsText() {
    server.answer(request -> StandIn.error(401, "invalid_api_key", "Incorrect API key"));
    set("probeInterval", "200ms");
    startCatchingWorker();
    submitMany(JOBS);

    Rig.eventually(
        () ->
            assertThat(
                    rig.db.number(
                        "select count(*) from waybill.jobs where state = 'done' or error is not null"))
                .isPositive());
    assertThat(results()).isEmpty();

    server.answer(StandIn::echo);
    assertAllAreAnswered();
  }

  private void startCatchingWorker() {
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri("concurrency=4"))
                    .doTry()
                    .to("waybill-model:m")
                    .doCatch(Exception.class)
                    .setBody(routes.constant("plan B"))));
  }

  private void assertAllAreAnswered() {
    awaitDone(JOBS);
    assertThat(results()).allMatch(result -> result.contains("re: j"));
    assertThat(failures()).isZero();
  }

  private List<String> results() {
    return rig.db.column("select result_text from waybill.jobs where state = 'done'");
  }

  private void cli(String input, String... arguments) {
    Child.Exit exit = new Cli(rig).feed(input, arguments);
    assertThat(exit.code()).as(exit.err()).isZero();
  }
}

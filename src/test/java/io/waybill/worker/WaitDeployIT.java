package io.waybill.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** Parked jobs, while their route is changed. */
class WaitDeployIT extends ParkingRig {
  private static final String AWAIT = "waybill-await:editor";

  @Test
  void jobsWhoseStepIsGoneAreCountedBeforeTheyDie() {
    Application old = worker("", route -> route.toD("waybill-await:${body}").id("gate"));
    rig.submit("a", "\"editor\"");
    rig.submit("b", "\"printer\"");
    rig.submit("cancelled", "\"editor\"");
    rig.submit("fits", "\"legal\"");
    awaitCount("parked", 4);
    cli("cancel", "cancelled").orFail();
    assertThat(new Cli(rig).run("status").orFail()).doesNotContain("gate");
    old.close();

    PrintStream err = System.err;
    rig.closeLater(() -> System.setErr(err));
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    worker("", route -> route.to("waybill-await:legal").id("gate"));
    String count = "2 jobs wait at the step gate";
    Rig.eventually(() -> assertThat(log.toString(UTF_8)).contains(count));
    Rig.eventually(() -> assertThat(new Cli(rig).run("status").orFail()).contains(count));
    assertThat(new Cli(rig).run("status", "--json").orFail()).contains("\"step\"", count);
    assertThat(new Cli(rig).run("check").out()).containsPattern("warning .*" + count);
    assertThat(cli("show", "a").out()).contains("no longer has", count);
    assertThat(cli("show", "fits").out()).doesNotContain("no longer has");

    cli("signal", "a", "editor").orFail();
    cli("signal", "fits", "legal").orFail();
    rig.awaitState("a", "dead");
    rig.awaitState("fits", "done");
    assertThat(new Cli(rig).run("status").orFail()).contains("1 job waits at the step gate");
  }

  @Test
  void jobGoesOnAtItsStepWhenThatHasGainedAnId() {
    Application old = worker("", route -> route.to(AWAIT));
    rig.submit("a", "1");
    rig.awaitState("a", "parked");
    old.close();

    worker("", route -> route.to(AWAIT).id("gate").process(mark("after")));
    cli("signal", "a", "editor").orFail();
    rig.awaitState("a", "done");
    assertThat(ran).containsExactly("after a");
  }

  @Test
  void timeAtWhichASignalWasSentDecidesWhetherItIsLate() {
    worker("", route -> route.to(AWAIT + "?timeout=3d"));
    rig.submit("early", "1");
    rig.submit("late", "1");
    awaitCount("parked", 2);
    cli("pause").orFail();
    cli("signal", "early", "editor").orFail();
    rig.db.execute("update waybill.parked set wake_at = now()");

    String answer = cli("signal", "late", "editor").orFail();
    cli("resume").orFail();
    rig.awaitState("early", "done");
    rig.awaitState("late", "dead");
    assertThat(answer).contains("too late");
    assertThat(rig.job("late", "error")).startsWith("the signal editor did not come within 3d");

    cli("replay", "late").orFail();
    rig.awaitState("late", "done");
  }

  @Test
  void signalThatTheJobDoesNotWaitForSaysWhatItWaitsFor() {
    worker("", route -> route.to(AWAIT).to("waybill-sleep:1h"));
    rig.submit("a", "1");
    rig.awaitState("a", "parked");

    assertThat(cli("signal", "a", "editer").orFail().strip())
        .isEqualTo("sent editer to a; it is kept, but the job waits for the signal editor");
    assertThat(cli("signal", "a", "editor").orFail().strip()).isEqualTo("sent editor to a");
    Rig.eventually(() -> assertThat(rig.job("a", "parked_at_step")).isEqualTo("waybill-sleep:1h"));
    assertThat(cli("signal", "a", "legal", "--json").orFail())
        .containsPattern("\"awaited\" ?: ?false")
        .contains("it is kept, but the job sleeps");
    cli("cancel", "a").orFail();
    assertThat(cli("signal", "a", "printer").orFail()).contains("but the job is cancelled");
  }

  @Test
  void failuresBeforeAWaitStayInTheViewButSpendNoAttemptAfterIt() {
    worker(
        "maxAttempts=2&backoff=1ms",
        route -> {
          for (int wait = 1; wait <= 3; wait++) {
            String stage = "stage " + wait;
            route.to("waybill-sleep:" + wait + "ms");
            route.process(
                exchange -> {
                  if (!ran.contains(stage) || stage.equals("stage 3")) {
                    ran.add(stage);
                    throw new IllegalStateException(stage);
                  }
                });
          }
        });
    rig.submit("a", "1");
    rig.awaitState("a", "dead");

    assertThat(ran).containsExactly("stage 1", "stage 2", "stage 3", "stage 3");
    assertThat(rig.job("a", "attempts || ' ' || failures")).isEqualTo("4 4");
  }
}

package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.testkit.Outcome;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What becomes of a job whose process breaks the protocol. */
class ProtocolTest {
  private static RemoteWorker worker;
  private static int jobs;

  @BeforeAll
  static void start() throws Exception {
    worker = new RemoteWorker();
  }

  @AfterAll
  static void stop() {
    worker.close();
  }

  @Test
  void processThatOnlyReturnsGivesTheResult() throws Exception {
    assertThat(play("{'type':'output','run':RUN,'call':0}\t[5]").result()).isEqualTo(List.of(5));
  }

  /** Its output would pass for the function's, and the step would never end. */
  @Test
  void stepWithTheFunctionsOwnNumberIsRefusedAndItsJobGoesBack() throws Exception {
    Outcome outcome = play("{'type':'step','run':RUN,'call':0,'name':'a'}");

    assertThat(outcome.state()).isEqualTo(JobState.PENDING);
    assertThat(outcome.attempts()).isZero();
  }

  @Test
  void resultWithAnExponentThatCannotBeReadEndsItsJob() throws Exception {
    Outcome outcome = play("{'type':'output','run':RUN,'call':0}\t1e99999999999");

    assertThat(outcome.state()).isEqualTo(JobState.DEAD);
    assertThat(outcome.error()).startsWith("the result cannot be read as JSON");
  }

  private static Outcome play(String script) throws Exception {
    return new ScriptedProcess(worker, ++jobs)
        .play(new Sample(script.replace('\'', '"').getBytes(UTF_8)));
  }
}

package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import io.waybill.job.JobState;
import io.waybill.testkit.Outcome.Sent;
import java.util.List;
import java.util.Map;
import org.apache.camel.RoutesBuilder;
import org.junit.jupiter.api.Test;

/** The shipped example route, tested as its user would. */
class SummariesRouteTest extends WaybillTestSupport {
  private static final Map<String, String> DOCUMENT =
      Map.of("name", "note.txt", "text", "A confirm is not a completion.");

  @Override
  protected RoutesBuilder createRouteBuilder() throws Exception {
    return yaml("routes/summaries.camel.yaml");
  }

  @Test
  void documentIsSummarisedAndAcked() {
    Outcome outcome = queue("summaries").deliver("a", DOCUMENT);

    assertThat(outcome.sent()).isEqualTo(Sent.ACK);
    assertThat(outcome.result())
        .asInstanceOf(MAP)
        .containsEntry("summary", "A confirm is not a completion.");
  }

  @Test
  void digestCombinesTheSummariesOfItsChildren() {
    queue("digests").deliver("a", List.of(DOCUMENT, Map.of("name", "b", "text", "Ships sail.")));

    assertThat(queue("digests").runChildren("a").result())
        .asInstanceOf(MAP)
        .containsEntry("name", "note.txt, b")
        .containsEntry("summary", "A confirm is not a completion. Ships sail.");
  }

  @Test
  void jobWithNoTextIsDeadAndNacked() {
    Outcome outcome = queue("summaries").deliver("a", Map.of("pages", 3));

    assertThat(outcome.sent()).isEqualTo(Sent.NACK);
    assertThat(outcome.state()).isEqualTo(JobState.DEAD);
    assertThat(outcome.error()).isEqualTo("the job has no \"text\" to summarise");
  }

  @Test
  void summaryThatCannotBeStoredIsNotAcked() {
    queue("summaries").refuseDispositions(1);
    Outcome outcome = queue("summaries").deliver("a", DOCUMENT);

    assertThat(outcome.sent()).isEqualTo(Sent.NACK);
    assertThat(outcome.state()).isEqualTo(JobState.PENDING);
    assertThat(outcome.result()).isNull();
  }
}

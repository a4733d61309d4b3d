package io.waybill.testkit;

import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.PARKED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.spi.Registry;
import org.junit.jupiter.api.Test;

/** Waiting steps among Camel's other features, as a YAML route has them. */
class WaitingYamlTest extends WaybillTestSupport {
  public static final class Splitter {
    public List<String> split(String text) {
      return text.lines().toList();
    }
  }

  @Override
  protected void bindToRegistry(Registry registry) {
    registry.bind("splitter", new Splitter());
  }

  @Override
  protected RoutesBuilder createRouteBuilder() throws Exception {
    return yaml("src/test/resources/io/waybill/testkit/waiting.camel.yaml");
  }

  @Test
  void documentIsSplitCombinedAndApprovedAcrossARestartOfItsRoute() throws Exception {
    queue("documents").deliver("a", "\"rent\\npenalty\"");
    assertThat(queue("documents").runChildren("a").state()).isEqualTo(PARKED);

    context.getRouteController().stopRoute("documents");
    context.getRouteController().startRoute("documents");

    assertThat(queue("documents").signal("a", "approval", true).result())
        .isEqualTo("Combine these summaries: [rent!, penalty!]");
    queue("documents").deliver("empty", "\"\"");
    assertThat(queue("documents").runChildren("empty").result())
        .isEqualTo("Combine these summaries: []");
    assertThat(getMockEndpoint("mock:waybill-model:default").getReceivedCounter()).isEqualTo(2);
  }

  @Test
  void streamAndVariablesComeBackAndOnCommitRunsOnlyAtTheEnd() {
    TestQueue queue = queue("nested");
    MockEndpoint committed = getMockEndpoint("mock:committed");
    assertThat(queue.deliver("a", Map.of("text", "é")).state()).isEqualTo(PARKED);
    queue.deliver("b", Map.of("text", "b"));
    assertThat(committed.getExchanges()).isEmpty();

    assertThat(queue.elapse("a").result()).isEqualTo("é of é, 2");
    assertThat(queue.signal("b", "verdict", "stop").result()).isEqualTo("b");
    assertThat(queue.deliver("c", Map.of("text", "c", "skip", true)).result()).isEqualTo("c");
    assertThat(committed.getExchanges())
        .extracting(exchange -> exchange.getMessage().getBody())
        .containsExactly("é of é, 2", "b", "c");
  }

  @Test
  void eachRouteOfATemplateWaitsAtItsOwnStep() {
    queue("orders").deliver("a", 0);
    queue("refunds").deliver("a", 0);

    assertThat(queue("orders").signal("a", "agreed", 1).state()).isEqualTo(PARKED);
    assertThat(queue("orders").signal("a", "paid", 2).result()).isEqualTo(2);
    assertThat(queue("refunds").signal("a", "agreed", 3).result()).isEqualTo(3);
  }

  @Test
  void choiceToContinueThatIsComputedIsRefusedAndNotIgnored() throws Exception {
    context.getRouteController().startRoute("computed");
    Outcome outcome = queue("computed").deliver("a", "\"continue\"");

    assertThat(outcome.state()).isEqualTo(DEAD);
    assertThat(outcome.error()).contains("cannot be computed");
  }
}

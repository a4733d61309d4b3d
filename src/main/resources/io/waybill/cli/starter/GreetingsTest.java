package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.waybill.job.JobState;
import io.waybill.testkit.Outcome;
import io.waybill.testkit.Outcome.Sent;
import io.waybill.testkit.WaybillTestSupport;
import java.util.Map;
import org.apache.camel.RoutesBuilder;
import org.junit.jupiter.api.Test;

class GreetingsTest extends WaybillTestSupport {
  @Override
  protected RoutesBuilder createRouteBuilder() throws Exception {
    return yaml("routes/greetings.camel.yaml");
  }

  @Test
  void jobIsGreetedAndAcked() {
    Outcome outcome = queue("greetings").deliver("a", Map.of("name", "Ada"));

    assertEquals(Map.of("text", "Hello, Ada"), outcome.result());
    assertEquals(Sent.ACK, outcome.sent());
  }

  @Test
  void finishedJobIsNotRunAgain() {
    queue("greetings").deliver("a", Map.of("name", "Ada"));

    assertFalse(queue("greetings").redeliver("a").ran());
  }

  @Test
  void jobWithNoNameIsDead() {
    Outcome outcome = queue("greetings").deliver("a", Map.of());

    assertEquals(JobState.DEAD, outcome.state());
    assertEquals("the payload does not fit Person: name is missing", outcome.error());
    assertEquals(Sent.NACK, outcome.sent());
  }
}

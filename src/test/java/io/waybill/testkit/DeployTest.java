package io.waybill.testkit;

import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.PARKED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.camel.model.RouteDefinition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job parks at a route's first step, and another route has to find where it goes on. */
class DeployTest extends CostlyRoutes {
  /** Steps are written as {@code ID=URI} or {@code URI}, without {@code waybill-}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          await:editor                  | gate=await:editor             | 0
          gate=await:editor             | await:editor                  | 0
          gate=await:editor             | await:legal new=await:editor  | 1
          gate=sleep:1h                 | gate=sleep:2h                 | 0
          gate=sleep:1h                 | nap=sleep:1h gate=await:legal | 0
          sleep:1h sleep:2h             | b=sleep:2h a=sleep:1h         | 1
          a=sleep:1h b=sleep:1h         | c=sleep:1h b=sleep:1h         | 0
          map:work                      | parts=map:work                | 0
          await:${body[0]}              | gate=await:${body[0]}         | 0
          gate=await:${body[0]}         | gate=await:editor             | 0
          """)
  void jobGoesOnAtTheOneStepThatFits(String before, String after, int place) throws Exception {
    assertThat(across(before, after).state()).isNotEqualTo(DEAD);
    assertThat(asked).containsExactly("after " + place);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gate=sleep:25s                    | gate=await:approval       | no longer has
          gate=await:editor                 | gate=await:legal          | no longer has
          gate=sleep:1h                     | gate=map:work             | no longer has
          gate=map:work                     | gate=map:other            | no longer has
          gate=await:editor                 | gate=await:${body[1]}     | no longer has
          gate=await:${body[0]}             | gate=await:${body[1]}     | no longer has
          gate=await:${body[0]}             | gate=await:legal          | no longer has
          a=sleep:1h await:legal b=sleep:1h | await:legal b=sleep:1h    | no longer has
          a=sleep:1h await:legal b=sleep:1h | await:legal c=sleep:1h    | may now be c
          await:editor                      | a=await:editor b=await:editor | may now be a or b
          """)
  void jobPassesNoOtherWaitThanItsOwn(String before, String after, String why) throws Exception {
    Outcome outcome = across(before, after);

    assertThat(outcome.state()).isEqualTo(DEAD);
    assertThat(outcome.error()).contains(why);
    assertThat(asked).isEmpty();
  }

  private Outcome across(String before, String after) throws Exception {
    assertThat(deploy(before).deliver("a", List.of("editor", "legal")).state()).isEqualTo(PARKED);
    context.getRouteController().stopRoute("work");
    context.removeRoute("work");
    TestQueue queue = deploy(after);
    String first = before.split(" ", -1)[0];
    if (first.contains("sleep:")) {
      return queue.elapse("a");
    }
    return first.contains("map:")
        ? queue.answerChildren("a", List.of(1, 2))
        : queue.signal("a", "editor", true);
  }

  private TestQueue deploy(String steps) throws Exception {
    return start(
        routes -> {
          RouteDefinition route = routes.from("waybill:work").routeId("work");
          int place = 0;
          for (String step : steps.split(" ", -1)) {
            String uri = "waybill-" + step.substring(step.indexOf('=') + 1);
            if (uri.contains("$")) {
              route.toD(uri);
            } else {
              route.to(uri);
            }
            if (step.contains("=")) {
              route.id(step.substring(0, step.indexOf('=')));
            }
            String passed = "after " + place++;
            route.process(exchange -> asked.add(passed));
          }
        });
  }
}

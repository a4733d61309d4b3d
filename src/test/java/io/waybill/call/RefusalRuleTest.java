package io.waybill.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.RefusalRule.Failure;
import io.waybill.call.RefusalRule.Probe;
import io.waybill.call.RefusalRule.Verdict;
import io.waybill.ledger.calls.Evidence;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each line of the rule. {@link RefusalSimulationTest} shows what they add up to. */
class RefusalRuleTest {
  /**
   * The facts are words; without them it is a first failure, on a target that takes other calls.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          500 |     | IMPOSSIBLE |                            | OWN []
          500 |     | IMPOSSIBLE | row                        | WAIT_FOR_TARGET [PAUSE]
          504 |     | IMPOSSIBLE | paused                     | WAIT_FOR_TARGET [PAUSE]
          500 |     | IMPOSSIBLE | third silent               | OWN []
          504 |     | IMPOSSIBLE | outlived                   | WAIT_ALONE 500 ms []
          504 |     | NOT_ASKED  | outlived                   | WAIT_ALONE 500 ms [PROBE]
          500 |     | NOT_ASKED  |                            | ASK_PROBE []
          500 |     | PASSED     |                            | OWN []
          500 |     | FAILED     | paused                     | WAIT_FOR_TARGET []
          404 |     | IMPOSSIBLE |                            | WAIT_ALONE 500 ms []
          404 |     | NOT_ASKED  |                            | WAIT_ALONE 500 ms [PROBE]
          404 |     | IMPOSSIBLE | third through              | OWN [BLAME]
          502 |     | IMPOSSIBLE | blamed                     | OWN [BLAME]
          404 |     | IMPOSSIBLE | third through maybeDown    | WAIT_ALONE 2000 ms []
          404 |     | IMPOSSIBLE | third silent               | WAIT_FOR_TARGET [PAUSE]
          404 |     | NOT_ASKED  | paused overdue             | OUT_OF_PATIENCE []
          503 | 9   | IMPOSSIBLE | third through              | WAIT_ALONE 9000 ms []
          402 |     | NOT_ASKED  | third through              | WAIT_ALONE 2000 ms [PROBE]
          429 | 1   | NOT_ASKED  | onlyLane                   | RESEND hold 1000 ms [HOLD_LANE, SLOW_LIMITED]
          429 | 20  | NOT_ASKED  | onlyLane                   | WAIT_ALONE 20000 ms hold 20000 ms [HOLD_LANE, SLOW_LIMITED]
          429 |     | NOT_ASKED  |                            | WAIT_ALONE 1000 ms hold 1000 ms [HOLD_LANE]
          429 | 1   | NOT_ASKED  | otherLane                  | WAIT_ALONE 1000 ms hold 1000 ms [HOLD_LANE]
          429 | 1   | NOT_ASKED  | otherLane recovered        | RESEND hold 1000 ms [HOLD_LANE, SLOW_ALL]
          429 | 600 | NOT_ASKED  | onlyLane                   | WAIT_ALONE 600000 ms [PROBE]
          429 | 1   | IMPOSSIBLE | onlyLane third through     | WAIT_ALONE 2000 ms [FORGET_RATE]
          """)
  void eachFailureHasItsVerdict(
      int status, Integer retryAfter, Probe probe, String words, String expected) {
    List<String> facts = words == null ? List.of() : List.of(words.split(" "));
    int refusals = facts.contains("third") ? 3 : 1;
    Verdict verdict =
        RefusalRule.decide(
            new Failure(
                CallDecision.failed(status, "").fault(),
                Optional.ofNullable(retryAfter).map(Duration::ofSeconds),
                probe,
                facts.contains("overdue")),
            new Evidence(
                facts.contains("paused"),
                facts.contains("row") ? 8 : 1,
                facts.contains("row") || facts.contains("maybeDown"),
                0,
                new Evidence.History(
                    refusals,
                    refusals,
                    facts.contains("through"),
                    !facts.contains("silent"),
                    facts.contains("blamed"),
                    facts.contains("outlived")),
                new Evidence.Lanes(
                    false,
                    0,
                    facts.contains("otherLane"),
                    16,
                    facts.contains("onlyLane") ? 16 : 4,
                    false,
                    facts.contains("recovered"))));

    assertThat(
            verdict.fate()
                + (verdict.delay().isZero() ? "" : " " + verdict.delay().toMillis() + " ms")
                + (verdict.hold().isZero() ? "" : " hold " + verdict.hold().toMillis() + " ms")
                + " "
                + verdict.effects())
        .isEqualTo(expected);
  }
}

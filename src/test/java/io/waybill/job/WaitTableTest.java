package io.waybill.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.WaitTable.Decision;
import io.waybill.job.WaitTable.Facts;
import io.waybill.job.WaitTable.Mark;
import io.waybill.job.WaitTable.Outcome;
import io.waybill.job.WaitTable.Signal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitTableTest {
  @ParameterizedTest
  @CsvSource({
    "TIME, '', NOT_PASSED, NOT_OVER, false, NOT_PASSED",
    "TIME, time, NOT_PASSED, MET, false, PASSED",
    "SIGNAL, '', NOT_PASSED, NOT_OVER, false, NOT_PASSED",
    "SIGNAL, signal, NOT_PASSED, MET, false, PASSED",
    "SIGNAL, signal time, PASSED, MET, false, PASSED",
    "SIGNAL, signal time, NOT_PASSED, MET, false, PASSED",
    "SIGNAL, late time, NOT_PASSED, TIMED_OUT, true, NOT_PASSED",
    "SIGNAL, late time continues, NOT_PASSED, TIMED_OUT, false, PASSED_WITHOUT_SIGNAL",
    "SIGNAL, late time, PASSED, MET, false, PASSED",
    "SIGNAL, time, NOT_PASSED, TIMED_OUT, true, NOT_PASSED",
    "SIGNAL, time continues, NOT_PASSED, TIMED_OUT, false, PASSED_WITHOUT_SIGNAL",
    "SIGNAL, signal time continues, PASSED_WITHOUT_SIGNAL, TIMED_OUT, false, PASSED_WITHOUT_SIGNAL",
    "SIGNAL, signal time, PASSED_WITHOUT_SIGNAL, TIMED_OUT, true, NOT_PASSED",
    "CHILDREN, '', NOT_PASSED, MET, false, PASSED",
    "CHILDREN, unfinished failed, NOT_PASSED, NOT_OVER, false, NOT_PASSED",
    "CHILDREN, failed, NOT_PASSED, CHILD_FAILED, true, NOT_PASSED",
    "CHILDREN, failed continues, NOT_PASSED, CHILD_FAILED, false, PASSED",
    "CHILDREN, unfinished, PASSED, NOT_OVER, false, NOT_PASSED",
    "CHILDREN, unfinished continues, PASSED, NOT_OVER, false, PASSED"
  })
  void waitEndsAsItsFactsSay(
      Wait.Kind kind, String holds, Mark before, Outcome outcome, boolean fails, Mark after) {
    Facts facts =
        new Facts(
            kind,
            holds.contains("late")
                ? Signal.LATE
                : holds.contains("signal") ? Signal.IN_TIME : Signal.NONE,
            holds.contains("time"),
            holds.contains("unfinished"),
            holds.contains("failed"),
            before);

    assertThat(WaitTable.decide(facts, holds.contains("continues")))
        .isEqualTo(new Decision(outcome, fails, after));
  }
}

package io.waybill.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.StepTable.Found;
import io.waybill.job.StepTable.Step;
import io.waybill.job.StepTable.Stop;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that an earlier release parked. The test kit's {@code DeployTest} has all others. */
class StepTableTest {
  @ParameterizedTest
  @CsvSource({
    "gate, gate, waybill-await:editor-7, true",
    "gate, gate, waybill-await:editor-${body}, true",
    "waybill-await:editor-7, gate, waybill-await:editor-7, true",
    "waybill-await:editor-${body}, gate, waybill-await:editor-${body}, true",
    "gate, gate, waybill-await:legal, false",
    "gate, gate, waybill-await:legal-${body}, false",
    "gate, gate, waybill-map:editor-7, false",
    // The route may have had both, and the job would skip what lies between them.
    "gate, other, waybill-await:editor-7, false"
  })
  void jobWithNoRecordOfItsRouteGoesOnOnlyUnderItsNameOrAnAddedId(
      String stopped, String name, String address, boolean goesOn) {
    Stop stop = new Stop(stopped, Wait.Kind.SIGNAL, "editor-7", null, null);

    assertThat(StepTable.choose(stop, List.of(new Step(name, address))) instanceof Found)
        .isEqualTo(goesOn);
  }
}

package io.waybill.ops.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CausesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a | a page is blank | a page is blank",
        "a | no row for 'a' | no row for '*'",
        "scan.pdf | cannot open scan.pdf | cannot open *",
        "a | HTTP 400: 9120 tokens (request id req_8f3a) | HTTP 400: * tokens (request id *)",
        "a | page 404 took 1.5s at 10.0.0.7 | page * took * at *",
        "a | no user dead-beef-4abc for $x | no user * for $x"
      })
  void keepsWhatTellsCausesApartAndDropsWhatTellsJobsApart(String id, String error, String cause) {
    assertThat(Causes.of(id, error)).isEqualTo(cause);
  }

  @Test
  void wholeErrorHasTheCauseOfTheStartThatTheGroupsAreMadeFrom() {
    assertThat(Causes.of("a", "😀".repeat(500))).isEqualTo(Causes.of("a", "😀".repeat(240)));
    assertThat(Causes.of("a", "first\nsecond")).isEqualTo("first");
  }
}

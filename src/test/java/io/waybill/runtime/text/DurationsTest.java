package io.waybill.runtime.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({"500ms, 500ms", "1.5s, 1500ms", "90s, 1m30s", "1H 30M, 1h30m", "36h, 1d12h", "0, 0s"})
  void readsAndWrites(String typed, String written) {
    assertThat(Durations.format(Durations.parse("ttl", typed))).isEqualTo(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "60", "-1s", "1 month", "1,5s", "9999d", "9999d\n1h"})
  void refusesWhatIsAmbiguousOrTooLong(String typed) {
    assertThatThrownBy(() -> Durations.parse("ttl", typed))
        .isInstanceOf(BadInput.class)
        .hasMessageStartingWith("ttl is")
        .hasMessageNotContaining("\n");
  }
}

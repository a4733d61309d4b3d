package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavedEntryTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "bT\0\0",
        "bT\377\0\0\0",
        "bT\0\0\0\11a",
        "[\"\",\"a\",\"1\"]",
        "[\"body\",1,\"1\"]",
        "[\"body\",\"\"]"
      })
  void damagedStateIsRefusedAndShowsNoBody(String damaged) {
    byte[] state = damaged.getBytes(ISO_8859_1);

    assertThatThrownBy(() -> SavedEntry.all(state))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("is damaged");
    assertThat(SavedEntry.body(state)).isEmpty();
  }
}

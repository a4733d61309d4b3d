package io.waybill.runtime.text;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  /** A hash can look like that, and its callers take what is not JSON for text. */
  @ParameterizedTest
  @ValueSource(strings = {"5e1234567890123", "{\"a\":[1e-99999999999]}"})
  void exponentThatCannotBeReadIsNotJson(String text) {
    assertThatThrownBy(() -> Json.MAPPER.readTree(text))
        .isInstanceOf(JsonProcessingException.class);
    assertThatThrownBy(() -> Json.readFenced(text)).isInstanceOf(JsonProcessingException.class);
  }
}

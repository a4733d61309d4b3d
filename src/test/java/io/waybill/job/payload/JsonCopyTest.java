package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonCopyTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'k':1,'b':2,'k':3}",
        "{'k':{'x':{},'y':1},'b':[{'k':1}],'k':3}",
        "[{},{'a':{'k':1,'\\u006b':2}},{'b':1}]",
      })
  void keyThatComesTwiceInOneObjectIsRefused(String json) {
    assertThatThrownBy(() -> JsonCopy.of(bytes(json))).hasMessageContaining("Duplicate field 'k'");
  }

  /** Aa and BB have one hash. */
  @ParameterizedTest
  @ValueSource(strings = {"{'Aa':1,'BB':2}", "{'k':{'k':{'k':1}},'b':[{'k':1},{'k':2}]}"})
  void keysThatOnlyLookAlikeAreKept(String json) throws IOException {
    assertThat(JsonCopy.of(bytes(json))).isEqualTo(bytes(json));
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}

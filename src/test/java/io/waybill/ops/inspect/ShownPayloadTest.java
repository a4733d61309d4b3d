package io.waybill.ops.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.payload.Format;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShownPayloadTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JSON  | { "n": [0.10, 12345678901234567890] } | {"n":[0.10,12345678901234567890]} | json
          JSON  | {"a":1,"a":2}                         | "{\\"a\\":1,\\"a\\":2}"           | text
          JSON  | {} {}                                 | "{} {}"                           | text
          JSON  | [1,                                   | "[1,"                             | text
          JSON  | ''                                    | ""                                | text
          TEXT  | [1]                                   | "[1]"                             | text
          BYTES | größe                                 | "größe"                           | text
          """)
  void payloadIsShownWholeWhateverItHolds(
      Format format, String payload, String json, String encoding) {
    assertThat(ShownPayload.of(format, payload.getBytes(UTF_8)))
        .isEqualTo(new ShownPayload(json, encoding));
  }

  @Test
  void bytesThatAreNoTextAreShownInBase64() {
    assertThat(ShownPayload.of(Format.JSON, new byte[] {(byte) 0xff, 0}))
        .isEqualTo(new ShownPayload("\"/wA=\"", "base64"));
  }
}

package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"a":1,"b":[true,null]} | { "b": [true, null], "a": 1.0 }
          "é"                     | "\\u00e9"
          1200                    | 1.2e3
          0                       | -0.0
          """)
  void spellingsOfOneValueAreTheSame(String one, String other) {
    assertThat(digest(one)).isEqualTo(digest(other));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [1,2]                | [2,1]
          "1"                  | 1
          "null"               | null
          ["ab","c"]           | ["a","bc"]
          "\\ud800"            | "\\ud801"
          12345678901234567890 | 12345678901234567891
          0.10000000000000001  | 0.1
          {"a":1,"a":2}        | {"a":2}
          not json             | not  json
          """)
  void otherValuesAreNot(String one, String other) {
    assertThat(digest(one)).isNotEqualTo(digest(other));
  }

  @Test
  void valueDigestNeverChangesBecauseLedgersKeepIt() {
    assertThat(digest("{\"a\": [1.50, \"x\", null]}"))
        .isEqualTo("a65d0423c1d409cddd3b7e5ee1d294422632fd8319489454940c3496f32fd20c");
  }

  private static String digest(String json) {
    return HexFormat.of().formatHex(Content.valueDigest(json.getBytes(UTF_8)));
  }
}

package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.runtime.text.Json;
import io.waybill.support.RandomJson;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ValueDigestTest {
  @Test
  void digestIsThatOfThePlainTreeForAnyValueAndAnyDamageToIt() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      String json = RandomJson.value(random, 4);
      byte[] damaged = json.getBytes(UTF_8);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      List.of(json.getBytes(UTF_8), json.getBytes(UTF_16), json.getBytes(UTF_16BE), damaged)
          .forEach(ValueDigestTest::check);
    }
  }

  @Test
  void digestIsThatOfThePlainTreeAtTheLimits() {
    for (String json :
        List.of(
            "",
            " ",
            "1 2",
            "\uFEFF[1]",
            "\"\\ud800\\u0000\"",
            "[{\"a\":1,\"b\":2,\"\\u0061\":1}]",
            "1e2147483647",
            "1e2147483648",
            "0.1e-2147483647",
            "0e99999999999",
            "9".repeat(10_000),
            "9".repeat(10_001),
            "0." + "90".repeat(400) + "e-7",
            "[".repeat(200) + "]".repeat(200),
            "[".repeat(201) + "]".repeat(201),
            "\"" + "é日".repeat(70_000) + "\"")) {
      check(json.getBytes(UTF_8));
    }
  }

  private static void check(byte[] json) {
    assertThat(Content.valueDigest(json))
        .as(() -> new String(json, UTF_8))
        .isEqualTo(treeDigest(json));
  }

  private static byte[] treeDigest(byte[] json) {
    try {
      JsonNode tree = Json.MAPPER.readTree(json);
      ByteArrayOutputStream tokens = new ByteArrayOutputStream();
      write(new DataOutputStream(tokens), tree);
      return Content.digest(tree.isMissingNode() ? json : tokens.toByteArray());
    } catch (IOException | NumberFormatException notJson) {
      return Content.digest(json);
    }
  }

  private static void write(DataOutputStream out, JsonNode value) throws IOException {
    if (value.isObject()) {
      write(out, '{', Integer.toString(value.size()));
      Map<String, JsonNode> sorted = new TreeMap<>();
      value.properties().forEach(field -> sorted.put(field.getKey(), field.getValue()));
      for (var field : sorted.entrySet()) {
        write(out, ':', field.getKey());
        write(out, field.getValue());
      }
    } else if (value.isArray()) {
      write(out, '[', Integer.toString(value.size()));
      for (JsonNode element : value) {
        write(out, element);
      }
    } else if (value.isNumber()) {
      BigDecimal number = value.decimalValue().stripTrailingZeros();
      write(
          out,
          '#',
          number.signum() == 0 ? "0" : number.unscaledValue() + "e" + -(long) number.scale());
    } else {
      write(out, value.isTextual() ? '"' : '!', value.asText());
    }
  }

  private static void write(DataOutputStream out, char kind, String text) throws IOException {
    out.writeChar(kind);
    out.writeInt(text.length());
    out.writeChars(text);
  }
}

package io.waybill.runtime.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaFileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"enum":[1]}                  | 1000e2147483647 | more than 10,000 digits
          {"items":{"enum":[1]}}        | [1e-20000]      | more than 10,000 digits
          {"multipleOf":3}              | 1e20000         | more than 10,000 digits
          {"$ref":"#"}                  | 1               | refers to itself
          """)
  void valueThatCannotBeCheckedDoesNotMatch(String schema, String value, String words)
      throws IOException {
    assertThat(of(schema).mismatch(Json.MAPPER.readTree(value)).orElseThrow()).contains(words);
  }

  @Test
  void longTextOrNumberThatTheValidatorTripsOverDoesNotMatch() throws IOException {
    assertThat(of("{\"pattern\":\"^(a|b)*$\"}").mismatch("ab".repeat(100_000)).orElseThrow())
        .contains("too long for a pattern");
    assertThat(of("{\"multipleOf\":3}").mismatch(BigInteger.TEN.pow(400)).orElseThrow())
        .contains("cannot be checked");
  }

  @Test
  void schemaWithSuchANumberIsRefused() {
    assertThatThrownBy(() -> of("{\"enum\":[1e20000]}"))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("more than 10,000 digits");
  }

  private static SchemaFile of(String schema) throws IOException {
    return new SchemaFile(Json.MAPPER.readTree(schema));
  }
}

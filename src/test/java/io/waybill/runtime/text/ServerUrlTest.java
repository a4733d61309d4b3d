package io.waybill.runtime.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          amqp://host                                  |          |         | host           | ''
          amqp://u:p@host:1/                           | u        | p       | host:1         | ''
          amqp://u:p@a:1,b,[::1]:3/%2F                 | u        | p       | a:1,b,[::1]:3  | /
          amqp://u:p%40+%zz@my_host/v                  | u        | p@+%zz  | my_host        | v
          amqp://u:p@s/s#?w@host/v                     | u        | p@s/s#?w | host          | v
          amqp://u:12?34@host/v                        | u        | 12?34   | host           | v
          amqp://u:p@ss?w@host/v                       | u        | p@ss?w  | host           | v
          amqp://me@corp:p@host/v?x=1                  | me@corp  | p       | host           | v
          amqp://host:5/v?user=me@corp&password=a@b    |          |         | host:5         | v
          amqp://u:p@host/v?options=a@b                | u        | p       | host           | v
          "amqp://u:p@host/v"                          | u        | p       | host           | v
          """)
  void readsUrlsAsTheyArePasted(
      String text, String user, String password, String hosts, String path) {
    ServerUrl url = ServerUrl.parse("URL", text, "amqp");

    assertThat(url.user()).isEqualTo(user);
    assertThat(url.password()).isEqualTo(password);
    assertThat(url).hasToString(hosts);
    assertThat(url.path()).isEqualTo(path);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://u:secret@host",
        "amqp://u:secret",
        "u:secret@host",
        "amqp://u:secret@h:99999"
      })
  void refusalNeverQuotesTheUrl(String text) {
    assertThatThrownBy(() -> ServerUrl.parse("URL", text, "amqp"))
        .isInstanceOf(BadInput.class)
        .hasMessageNotContaining("secret");
  }

  @Test
  void longListsTakeNoStack() {
    ServerUrl url =
        ServerUrl.parse(
            "URL", "amqp://a" + ",b:1".repeat(9999) + "?x=1" + "&y".repeat(9999), "amqp");

    assertThat(url.hosts()).hasSize(10_000);
    assertThat(url.query()).containsOnlyKeys("x", "y");
  }
}

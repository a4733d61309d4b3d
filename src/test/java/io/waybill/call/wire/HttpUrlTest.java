package io.waybill.call.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpUrlTest {
  @ParameterizedTest
  @CsvSource({
    "https://a.example/x?y=1:2, a.example, 443",
    "http://my_host, my_host, 80",
    "http://127.0.0.1:8080/, 127.0.0.1, 8080",
    "http://[::1], ::1, 80",
    "https://[::1]:81, ::1, 81"
  })
  void hasAHostAndAPortEvenIfItNamesNoPort(String typed, String host, int port) {
    assertThat(HttpUrl.parse(typed).orElseThrow())
        .extracting(HttpUrl::host, HttpUrl::port)
        .containsExactly(host, port);
  }
}

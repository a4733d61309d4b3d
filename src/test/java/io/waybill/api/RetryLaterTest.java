package io.waybill.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryLaterTest {
  @ParameterizedTest
  @CsvSource({
    "5m: not ready, PT5M",
    "500ms, PT0.5S",
    "1.5h, PT90M",
    "2d later, P2D",
    "5 more minutes, PT30S",
    "not for 5m, PT30S"
  })
  void delayIsWhatTheMessageStartsWith(String message, Duration delay) {
    assertThat(new RetryLater(message).delay()).isEqualTo(delay);
  }
}

package io.waybill.job.retry;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.retry.RetryPolicy.Failure;
import io.waybill.job.retry.RetryPolicy.Outcome;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
  private final RetryPolicy policy =
      new RetryPolicy(1000, Duration.ofSeconds(2), Duration.ofMinutes(10));

  @ParameterizedTest
  @CsvSource({"0, 0, 2000", "0, 1, 2500", "3, 0, 16000", "900, 0, 480000", "900, 1, 600000"})
  void backOffDoublesAndKeepsItsJitterUnderTheCeiling(int failures, double jitter, long millis) {
    assertThat(policy.judge(new IOException("x"), failures, jitter).delay()).hasMillis(millis);
  }

  @Test
  void lastAttemptIsDeadWithItsCauses() {
    Throwable thrown = new IllegalStateException("outer", new IOException("inner\0"));

    assertThat(policy.judge(thrown, 999, 0))
        .isEqualTo(
            new Failure(
                Outcome.DEAD,
                Duration.ZERO,
                "IllegalStateException: outer; caused by IOException: inner\uFFFD"));
  }

  @Test
  void permanentFailureAndRetryLaterCountWhenWrapped() {
    assertThat(policy.judge(new RuntimeException(new PermanentFailure("no")), 0, 0))
        .isEqualTo(new Failure(Outcome.DEAD, Duration.ZERO, "no"));
    assertThat(
            policy.judge(new RuntimeException(new RetryLater(Duration.ofHours(2), "busy")), 999, 0))
        .isEqualTo(new Failure(Outcome.POSTPONED, Duration.ofHours(2), "busy"));
  }

  @Test
  void exceptionWhoseOwnMethodsFailIsStillJudged() {
    Exception mute =
        new Exception() {
          @Override
          public String getMessage() {
            throw new UnsupportedOperationException();
          }
        };

    assertThat(policy.judge(mute, 0, 0).error()).isEqualTo(mute.getClass().getName());
  }

  @Test
  void delayBeyondAnyCalendarIsCapped() {
    assertThat(policy.judge(new RetryLater(Duration.ofSeconds(Long.MAX_VALUE)), 0, 0).delay())
        .hasDays(3650);
  }
}

package io.waybill.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CacheTest {
  private final AtomicInteger asked = new AtomicInteger();
  private Runnable whileAsking = () -> {};
  private final Cache<String, String> cache = Cache.lasting(Duration.ofDays(1), this::answer);

  @Test
  void eachAnswerIsKeptUntilItIsForgotten() {
    assertThat(cache.get("a")).isEqualTo("a1");
    assertThat(cache.get("b")).isEqualTo("b2");
    assertThat(cache.get("a")).isEqualTo("a1");

    cache.forget();

    assertThat(cache.get("a")).isEqualTo("a3");
    assertThat(cache.get("a")).isEqualTo("a3");
  }

  @Test
  void answerPastItsLifeIsAskedForAgain() {
    Cache<String, String> brief = Cache.lasting(Duration.ZERO, this::answer);

    assertThat(brief.get("a")).isEqualTo("a1");
    assertThat(brief.get("a")).isEqualTo("a2");
  }

  @Test
  void answerThatWasOnItsWayDuringAChangeIsNotKept() {
    whileAsking = cache::forget;

    assertThat(cache.get("a")).isEqualTo("a1");
    assertThat(cache.get("a")).isEqualTo("a2");
  }

  @Test
  void answerOnItsWayOutlastsAnotherQuestion() {
    whileAsking =
        () -> {
          whileAsking = () -> {};
          cache.get("b");
        };

    assertThat(cache.get("a")).isEqualTo("a2");
    assertThat(cache.get("a")).isEqualTo("a2");
  }

  @Test
  void failureIsNotKept() {
    whileAsking =
        () -> {
          throw new IllegalStateException("away");
        };
    assertThatThrownBy(() -> cache.get("a")).hasMessage("away");

    whileAsking = () -> {};
    assertThat(cache.get("a")).isEqualTo("a1");
  }

  private String answer(String question) {
    whileAsking.run();
    return question + asked.incrementAndGet();
  }
}

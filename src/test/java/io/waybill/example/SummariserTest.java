package io.waybill.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.PermanentFailure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SummariserTest {
  private final Summariser summariser = new Summariser();

  @Test
  void picksSentencesAboutTheMainSubjectInTheirOrder() {
    String text =
        """
        # Bees

        Bees make honey from nectar. It rained on Tuesday. A hive of bees stores
        honey in wax. My shoes are red.

        ```
        bees honey bees honey nectar wax hive
        ```
        - Keepers take honey from the [hive](hive.md).
        - So it goes.
        """;
    assertThat(summariser.summarise(Map.of("name", "bees.md", "text", text)))
        .isEqualTo(
            new Summariser.Summary(
                "bees.md",
                "Bees make honey from nectar. A hive of bees stores honey in wax. Keepers take honey from the hive.",
                6));
  }

  @Test
  void copesWithRepeatsOtherScriptsAndNoProse() {
    assertThat(summary("Again. Again. Again.")).isEqualTo("Again.");
    assertThat(summary("猫が好きです。犬も好きです。")).isEqualTo("猫が好きです。 犬も好きです。");
    assertThat(summary("# Only a title")).isEqualTo("# Only a title");
    assertThat(summary("word ".repeat(200_000))).hasSize(403);
  }

  @Test
  void jobWithNoTextFailsForGood() {
    assertThatThrownBy(() -> summariser.summarise(List.of())).isInstanceOf(PermanentFailure.class);
    assertThatThrownBy(() -> summary(" \n")).isInstanceOf(PermanentFailure.class);
  }

  private String summary(String text) {
    return summariser.summarise(Map.of("text", text)).summary();
  }
}

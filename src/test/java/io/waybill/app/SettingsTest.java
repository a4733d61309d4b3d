package io.waybill.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "my.folder=my röutes",
        "\uFEFFmy.folder = my röutes \t\r\n",
        "my.folder:\u00a0my röutes\u00a0",
        "my.folder = \"my röutes\"",
        "# a comment\nmy.folder='my röutes'\n"
      })
  void fileAsPeopleSaveItGivesTheSameValue(String text, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("a.properties"), text);
    assertThat(Settings.load(file).get("my.folder")).contains("my röutes");
  }
}

package io.waybill.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class HomeTest {
  @Test
  void demoGetsThePagesInTheManualsFoldersAndNoPicture() {
    assertThat(new Home(Path.of("")).documents())
        .startsWith("README.md")
        .contains("docs/guarantees.md", "docs/reference/routes.md")
        .allMatch(page -> page.endsWith(".md"));
  }
}

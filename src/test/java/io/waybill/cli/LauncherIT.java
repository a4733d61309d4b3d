package io.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
  /** Not in the JVM's own archive. Java 17 shares none of a jar whose path has a space. */
  private static final String SHARED = "java.sql.Time source: shared objects file";

  @TempDir Path folder;

  @Test
  void commandsShareAnArchiveOfTheirClassesWhichNeverChangesAnAnswer() throws IOException {
    Path jar = Files.createDirectories(folder.resolve("my tools/lib")).resolve("waybill.jar");
    Files.copy(Path.of("target/waybill.jar"), jar);
    Files.createDirectory(folder.resolve("my tools/bin"));
    Files.copy(Path.of("bin/waybill"), launcher(), StandardCopyOption.COPY_ATTRIBUTES);
    Path cache = jar.resolveSibling("waybill.jar.classes");

    Files.writeString(cache, "not a folder, so nothing can be kept here");
    Child.Exit plain = run("", "--version");
    assertThat(plain.orFail()).startsWith("waybill ");
    Files.delete(cache);

    assertThat(run("", "status").err()).contains("set WAYBILL_DB_URL");
    Path kept;
    try (Stream<Path> folders = Files.list(cache)) {
      kept = folders.findFirst().orElseThrow();
    }
    assertThat(kept).isEmptyDirectory();

    assertThat(run("-verbose:class", "--version").orFail()).doesNotContain(SHARED);
    assertThat(run("", "--version")).isEqualTo(plain);
    Path archive = kept.resolve("archive");
    Patience.until("the archive", () -> Files.exists(archive));
    assertThat(run("-verbose:class", "--version").out()).contains(SHARED);

    Files.delete(archive);
    Files.writeString(archive, "broken".repeat(1000));
    assertThat(run("", "--version")).isEqualTo(plain);

    // A new jar can have the old one's size and time, which are all that the JVM compares.
    Path next = Files.copy(jar, folder.resolve("next.jar"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.move(next, jar, StandardCopyOption.REPLACE_EXISTING);
    assertThat(run("-XX:+PrintCommandLineFlags", "--version").orFail())
        .contains("DumpLoadedClassList")
        .doesNotContain(archive.toString());
  }

  private Path launcher() {
    return folder.resolve("my tools/bin/waybill");
  }

  private Child.Exit run(String options, String argument) {
    return Child.run(
        List.of(launcher().toString(), argument),
        Map.of("JAVA_HOME", System.getProperty("java.home"), "JAVA_OPTS", options));
  }
}

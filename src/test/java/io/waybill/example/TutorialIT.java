package io.waybill.example;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.Cli;
import io.waybill.runtime.text.Json;
import io.waybill.support.Child;
import io.waybill.support.ReservedPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tutorial, taken from its page, with the real {@code waybill dev} and a real kill. */
class TutorialIT {
  /** The page says only in words what a rejection does. */
  private static final String REJECTION =
      """
      ```sh
      echo '{"id": "r3", "text": "No.", "language": "French"}' | waybill submit reviews
      waybill signal reviews r3 approval false
      waybill results reviews
      ```

      ```text
      {"id":"r3","result":"rejected"}
      ```
      """;

  @TempDir Path folder;

  @Test
  void readerSeesWhatThePageShowsAndPaysForNothingTwice() throws Exception {
    Map<String, String> environment =
        Map.of(
            "XDG_STATE_HOME",
            folder.resolve("state").toString(),
            "JAVA_HOME",
            System.getProperty("java.home"),
            "JAVA_OPTS",
            "-XX:+UseSerialGC -Xshare:auto",
            "STAND_IN_BATCH_SECONDS",
            "0");
    try (var port = new ReservedPort();
        var reader = new Reader(folder, environment, this::commandsOfDev, command -> false)) {
      String page =
          Files.readString(Path.of("docs/start/tutorial.md"))
              .replace("~/waybill-0.1.0", install().toString())
              .replace("8099", Integer.toString(port.number()));
      int cleanUp = page.indexOf("## 8. Clean up");

      reader.follow(page.substring(0, cleanUp));
      assertThat(Files.readAllLines(folder.resolve("shop/provider.log")))
          .as("three calls and one post")
          .hasSize(4);
      reader.follow(REJECTION + page.substring(cleanUp));
    } finally {
      String servers = folder.resolve("state/waybill/dev").toString();
      Child.run(List.of("bin/services", "down"), Map.of("WAYBILL_SERVICES_DIR", servers)).orFail();
    }
  }

  /** Laid out as the archive is, so that the launcher builds nothing. */
  private Path install() throws IOException {
    Path home = Files.createDirectory(folder.resolve("waybill"));
    Files.createDirectory(home.resolve("bin"));
    Files.createDirectory(home.resolve("lib"));
    Files.copy(Path.of("bin/waybill"), home.resolve("bin/waybill"), COPY_ATTRIBUTES);
    Files.createSymbolicLink(
        home.resolve("lib/waybill.jar"), Path.of("target/waybill.jar").toAbsolutePath());
    Files.createSymbolicLink(home.resolve("routes"), Path.of("routes").toAbsolutePath());
    return home;
  }

  private Cli commandsOfDev() throws IOException {
    JsonNode dev = Json.MAPPER.readTree(folder.resolve("state/waybill/dev.json").toFile());
    return new Cli(dev.get("amqpUrl").asText(), dev.get("dbUrl").asText());
  }
}

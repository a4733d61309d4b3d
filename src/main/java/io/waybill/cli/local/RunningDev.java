package io.waybill.cli.local;

import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;

/** What {@code waybill dev} tells this user's other commands, and the Python library. */
public record RunningDev(long pid, String url, String token, String amqpUrl, String dbUrl) {
  /** Empty if none is running. After a crash, someone else may have its ports. */
  public static Optional<RunningDev> find() {
    Path file = file();
    try {
      return Files.exists(file)
              && Files.getOwner(file).getName().equals(System.getProperty("user.name"))
          ? Optional.of(Json.MAPPER.readValue(file.toFile(), RunningDev.class))
              .filter(dev -> ProcessHandle.of(dev.pid).isPresent())
          : Optional.empty();
    } catch (IOException justEnded) {
      return Optional.empty();
    }
  }

  public static void withdraw() throws IOException {
    Files.deleteIfExists(file());
  }

  public void announce() throws IOException {
    // Only its owner can read a temporary file.
    Path draft = Files.createTempFile(file().getParent(), "dev", ".json");
    Json.MAPPER.writeValue(draft.toFile(), this);
    Files.move(draft, file(), StandardCopyOption.ATOMIC_MOVE);
  }

  public Map<String, String> settings() {
    return Map.of("waybill.amqp.url", amqpUrl, "waybill.db.url", dbUrl);
  }

  @Override
  public String toString() {
    return url;
  }

  private static Path file() {
    return StateFolder.resolve("dev.json");
  }
}

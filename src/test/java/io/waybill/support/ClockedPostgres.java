package io.waybill.support;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.time.temporal.ChronoUnit.DAYS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A private PostgreSQL under libfaketime, whose clock runs at the real pace and can be put forward.
 * Its own time zone is 14 hours ahead of UTC.
 */
public final class ClockedPostgres implements AutoCloseable {
  private final ReservedPort port = new ReservedPort();
  private final Path folder;
  private final URI url;
  private final Child server;
  private Duration offset = Duration.ZERO;

  public ClockedPostgres() {
    String password = UUID.randomUUID().toString();
    try {
      folder = Files.createTempDirectory("waybill-clocked-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    write("password", password);
    pass(Duration.ZERO);
    url =
        URI.create("postgresql://jobs:%s@127.0.0.1:%d/postgres".formatted(password, port.number()));
    server =
        new Child(
            List.of(
                "bash",
                "src/test/resources/clocked-postgres.sh",
                System.getenv().getOrDefault("WAYBILL_SERVICES_DIR", "target/services"),
                folder.toString(),
                String.valueOf(port.number())),
            Map.of());
    server.awaitOutput("ready to accept connections");
  }

  /** An empty database, owned by a new role without special rights. */
  public Database freshDatabase() {
    return Database.create(url);
  }

  public Instant now() {
    return Instant.now().plus(offset);
  }

  public void pass(Duration time) {
    offset = offset.plus(time);
    write("offset", "+" + offset.toSeconds());
  }

  /** Goes on to this long after a midnight UTC that is at least a day away, and gives that. */
  public Instant goToMidnight(Duration after) {
    Instant midnight = now().truncatedTo(DAYS).plus(2, DAYS);
    goTo(midnight.plus(after));
    return midnight;
  }

  /** Arrives up to a second late, since the clock moves in whole seconds. */
  public void goTo(Instant later) {
    if (later.isBefore(now())) {
      throw new IllegalArgumentException("it is " + now() + ", and so past " + later);
    }
    pass(Duration.ofSeconds(Duration.between(now(), later).toSeconds() + 1));
  }

  @Override
  public void close() {
    try (port;
        server) {
      server.input("").awaitExit().orFail();
    }
  }

  /** In one move, since the server reads the offset whenever it asks for the time. */
  private void write(String name, String text) {
    try {
      Path next = Files.writeString(folder.resolve("next"), text + "\n");
      next.toFile().setReadable(true, false);
      Files.move(next, folder.resolve(name), ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.waybill.support;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** A real PgBouncer in front of one test's database. */
public final class PgBouncer implements AutoCloseable {
  private final ReservedPort port = new ReservedPort();
  private final Path config;
  private final Path users;
  private final String url;
  private final Child process;

  public PgBouncer(Database database, String mode, int serverConnections) throws IOException {
    URI direct = URI.create(database.url());
    users = readable("\"" + direct.getUserInfo().replace(":", "\" \"") + "\"\n");
    // Round robin, so that a client seldom meets the same server connection twice running.
    config =
        readable(
            """
            [databases]
            %s = host=%s port=%d
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = %s
            pool_mode = %s
            default_pool_size = %d
            server_round_robin = 1
            """
                .formatted(
                    database.name(),
                    direct.getHost(),
                    direct.getPort(),
                    port.number(),
                    users,
                    mode,
                    serverConnections));
    url = database.url().replace(":" + direct.getPort() + "/", ":" + port.number() + "/");
    process = new Child(List.of("bin/services", "pgbouncer", config.toString()), Map.of());
    process.awaitOutput("process up");
  }

  public String url() {
    return url;
  }

  public DataSource dataSource() {
    return Database.dataSource(URI.create(url));
  }

  /** PgBouncer refuses to run as root, so it may be another user who reads this. */
  private static Path readable(String text) throws IOException {
    Path file = Files.writeString(Files.createTempFile("pgbouncer-", ".ini"), text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
  }

  @Override
  public void close() throws IOException {
    process.close();
    port.close();
    Files.delete(config);
    Files.delete(users);
  }
}

package io.waybill.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.ConnectionFactory;
import io.waybill.support.Child.Exit;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ports of {@code bin/services}, among other sets and other programs. */
class ServicesIT {
  private static final Pattern PORT = Pattern.compile("(?m)^\\w+_port=(\\d+)$");

  @TempDir Path folder;
  private final List<ServerSocket> otherPrograms = new ArrayList<>();

  /** Every run of the script draws the same numbers, so that two sets want the same ports. */
  @BeforeEach
  void loadTheDice() throws IOException {
    Files.writeString(
        folder.resolve("seed"), "RANDOM=" + ThreadLocalRandom.current().nextInt(30_000));
  }

  @AfterEach
  void down() throws IOException {
    services("first", "down");
    services("second", "down");
    for (ServerSocket listener : otherPrograms) {
      listener.close();
    }
  }

  @Test
  void stoppedSetKeepsItsPortsWhileAnotherIsMade() throws IOException {
    services("first", "up").orFail();
    String urls = services("first", "env").orFail();
    services("first", "hold").orFail();

    services("second", "up").orFail();

    assertThat(ports("second")).hasSize(4).doesNotContainAnyElementsOf(ports("first"));
    services("first", "start", "postgres").orFail();
    assertThat(services("first", "env").orFail()).isEqualTo(urls);
  }

  @Test
  void upMovesEveryServerWhosePortAnotherProgramHasTaken() throws Exception {
    services("first", "up", "--tls").orFail();
    Database.query(database(), "select lo_create(7)", row -> row.getString(1));
    services("first", "hold").orFail();
    List<Integer> before = ports("first");
    assertThat(before).hasSize(5);
    for (int port : before) {
      otherPrograms.add(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
    }

    Exit samePort = services("first", "start", "postgres");
    assertThat(samePort.code()).isOne();
    assertThat(samePort.err()).contains("another program has taken a port of postgres");

    services("first", "up").orFail();

    List<String> kept =
        Database.query(
            database(), "select oid from pg_largeobject_metadata", row -> row.getString(1));
    assertThat(kept).containsExactly("7");
    var broker = new ConnectionFactory();
    broker.setUri(url("WAYBILL_AMQP_URL"));
    broker.newConnection().close();
    assertThat(url("SERVICES_AMQPS_URL").getPort()).isNotIn(before);
    assertThat(services("first", "rabbitmqctl", "ping").orFail()).contains("succeeded");
  }

  private DataSource database() {
    return Database.dataSource(url("WAYBILL_DB_URL"));
  }

  private URI url(String variable) {
    String exports = services("first", "env").orFail();
    return URI.create(exports.split(variable + "=", 2)[1].lines().findFirst().orElseThrow());
  }

  /** With the port mapper's and the distribution's, which are in no URL. */
  private List<Integer> ports(String set) throws IOException {
    return PORT.matcher(Files.readString(folder.resolve(set).resolve("data/settings")))
        .results()
        .map(found -> Integer.valueOf(found.group(1)))
        .toList();
  }

  private Exit services(String set, String... arguments) {
    var command = new ArrayList<>(List.of("bin/services"));
    command.addAll(List.of(arguments));
    return Child.run(
        command,
        Map.of(
            "WAYBILL_SERVICES_DIR", folder.resolve(set).toString(),
            "BASH_ENV", folder.resolve("seed").toString()));
  }
}

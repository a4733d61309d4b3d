package io.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Child.Exit;
import io.waybill.support.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The certificates that a URL names are used. */
class CertificatesIT {
  @TempDir static Path folder;
  private static Servers servers;
  private static String database;
  private static String ca;

  @BeforeAll
  static void startServers() {
    servers = Servers.up("--tls");
    database = servers.freshDatabase().url();
    ca = servers.export("SERVICES_CA_FILE");
    shell("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout other.key -out other.pem");
  }

  @AfterAll
  static void stopServers() {
    servers.down();
  }

  @ParameterizedTest
  @ValueSource(strings = {"?sslmode=require&sslrootcert=%s", "?sslrootcert=%s&sslmode=require"})
  void requireChecksTheDatabaseAgainstTheRootCertificate(String query) {
    check(servers.amqpUrl(), database + query.formatted(ca)).orFail();

    for (String other : List.of(folder.resolve("other.pem").toString(), "system")) {
      Exit exit = check(servers.amqpUrl(), database + query.formatted(other));
      assertThat(exit.code()).as(other).isEqualTo(1);
      assertThat(exit.out()).contains("cannot be trusted");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "openssl genpkey -algorithm RSA",
        "openssl genrsa -traditional",
        "openssl ecparam -genkey -name prime256v1",
        "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384"
      })
  void brokerTakesAClientCertificateInPlaceOfAPassword(String makeKey) {
    certify(makeKey);

    assertThat(check(withCertificate("client.key"), database).orFail()).contains("was confirmed");
  }

  @Test
  void keyThatCannotServeIsRefusedWithTheRemedy() {
    certify("openssl genpkey -algorithm RSA");
    shell("openssl pkey -in client.key -aes256 -passout pass:hunter2 -out locked.key");

    assertThat(check(withCertificate("locked.key"), database).out()).contains("openssl pkey");
    assertThat(check(withCertificate("absent.key"), database).out()).contains("absent.key");
  }

  private static void certify(String makeKey) {
    shell(
        makeKey
            + " >client.key && openssl req -new -key client.key -subj /CN=waybill |"
            + " openssl x509 -req -CA \"$CA\" -CAkey \"${CA%.pem}.key\" -set_serial 2 >client.pem");
  }

  private static String withCertificate(String key) {
    return servers.export("SERVICES_AMQPS_URL").replaceFirst("//.*@", "//")
        + "?auth_mechanism=external&cacertfile=%s&certfile=%s&keyfile=%s"
            .formatted(ca, folder.resolve("client.pem"), folder.resolve(key));
  }

  private static Exit check(String amqpUrl, String dbUrl) {
    return new Cli(amqpUrl, dbUrl).run("check");
  }

  private static void shell(String script) {
    Child.run(
            List.of("sh", "-c", "cd \"$FOLDER\" && " + script),
            Map.of("FOLDER", folder.toString(), "CA", ca))
        .orFail();
  }
}

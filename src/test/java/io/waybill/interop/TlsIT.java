package io.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Child;
import io.waybill.support.Database;
import io.waybill.support.Jar;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both servers show a certificate for "localhost", signed by a CA that only this test knows. */
class TlsIT {
  private static final String STORE_PASSWORD = "changeit";

  @TempDir static Path folder;
  private static Servers servers;
  private static Database database;
  private static String amqps;
  private static String verifiedDb;

  @BeforeAll
  static void startServers() throws Exception {
    servers = Servers.up("--tls");
    database = servers.freshDatabase();
    amqps = servers.export("SERVICES_AMQPS_URL");
    String ca = servers.export("SERVICES_CA_FILE");
    verifiedDb =
        database.url().replace("127.0.0.1", "localhost") + "?sslmode=verify-full&sslrootcert=" + ca;

    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream pem = Files.newInputStream(Path.of(ca));
        OutputStream file = Files.newOutputStream(folder.resolve("trust.p12"))) {
      store.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      store.store(file, STORE_PASSWORD.toCharArray());
    }
    new Jar(servers.amqpUrl(), database.url()).run("migrate").orFail();
  }

  @AfterAll
  static void stopServers() {
    servers.down();
  }

  @Test
  void jobRunsWithEveryConnectionEncrypted() {
    String withCa = amqps + "?cacertfile=" + servers.export("SERVICES_CA_FILE");
    Jar jar = new Jar(withCa, verifiedDb).withEnv("ECHO_QUEUE", "secure");
    try (Child worker = jar.start("run", "--routes", PikaIT.RESOURCES)) {
      Patience.until(
          "the worker",
          () -> !worker.alive() || servers.rabbitmqctl("list_consumers").contains("secure\t"));
      try (Child submit = jar.start("submit", "secure", "-", "--wait")) {
        submit.input("{\"say\": \"hush\"}").awaitExit().orFail();
      }

      assertThat(
              database
                  .admin()
                  .column(
                      "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)"
                          + " WHERE datname = ? AND application_name = 'waybill'",
                      database.name()))
          .containsOnly("t");
      assertThat(
              servers.rabbitmqctl("--silent", "list_connections", "ssl").lines().map(String::strip))
          .containsOnly("true");
      assertThat(database.column("SELECT result #>> '{}' FROM waybill.jobs"))
          .containsExactly("hush");
    }
  }

  @Test
  void brokerWithAnUnknownCaIsRefused() {
    assertRefused(new Jar(amqps, database.url()), "certif");
  }

  @Test
  void brokerUnderAnotherNameIsRefused() {
    String byAddress = amqps.replace("localhost", "127.0.0.1");
    String ca = "?cacertfile=" + servers.export("SERVICES_CA_FILE");
    assertRefused(new Jar(byAddress + ca, database.url()), "subject alternative name");
    assertRefused(trusting(new Jar(byAddress, database.url())), "subject alternative name");
  }

  @Test
  void databaseWithAnUnknownCaIsRefused() {
    String systemCas = verifiedDb.replaceAll("sslrootcert=.*", "sslrootcert=system");
    assertRefused(new Jar(servers.amqpUrl(), systemCas), "certif");
  }

  @Test
  void databaseUnderAnotherNameIsRefused() {
    String byAddress = verifiedDb.replace("localhost", "127.0.0.1");
    assertRefused(new Jar(servers.amqpUrl(), byAddress), "could not be verified");
  }

  private static Jar trusting(Jar jar) {
    return jar.withJvmOption("-Djavax.net.ssl.trustStore=" + folder.resolve("trust.p12"))
        .withJvmOption("-Djavax.net.ssl.trustStorePassword=" + STORE_PASSWORD);
  }

  private static void assertRefused(Jar jar, String cause) {
    Child.Exit exit = jar.run("check");
    assertThat(exit.code()).as("%s", exit).isEqualTo(1);
    assertThat(exit.out() + exit.err())
        .containsIgnoringCase(cause)
        .doesNotContain(password(amqps), password(database.url()), "\tat ");
  }

  private static String password(String url) {
    return URI.create(url).getUserInfo().split(":", 2)[1];
  }
}

package io.waybill.ledger;

import io.waybill.job.BadInput;
import io.waybill.job.ServerUrl;
import java.util.Map;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** The database setting, in JDBC's form or in libpq's, as hosting providers print it. */
final class DatabaseUrl {
  private static final String SETTING = "waybill.db.url (WAYBILL_DB_URL)";
  private static final Map<String, String> LIBPQ_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "channel_binding", "channelBinding",
          "connect_timeout", "connectTimeout",
          "sslnegotiation", "sslNegotiation");

  private final ServerUrl url;

  DatabaseUrl(String text) {
    // The driver's own parser logs a URL that it cannot read, password and all.
    url = ServerUrl.parse(SETTING, text, "postgresql", "postgres", "jdbc:postgresql");
    if (url.query().keySet().stream().anyMatch(name -> name.equalsIgnoreCase("ssl-mode"))) {
      throw new BadInput(SETTING + " has the parameter ssl-mode; PostgreSQL calls it sslmode");
    }
  }

  /** Unpooled connections that give up on a server silent for so long; 0 waits for ever. */
  PGSimpleDataSource dataSource(int silenceSeconds) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setServerNames(url.hosts().stream().map(ServerUrl.Host::name).toArray(String[]::new));
    source.setPortNumbers(url.hosts().stream().mapToInt(host -> host.portOr(5432)).toArray());
    source.setDatabaseName(url.path().isEmpty() ? null : url.path());
    source.setUser(url.user());
    source.setPassword(url.password());
    source.setApplicationName("waybill");
    source.setConnectTimeout(5);
    source.setLoginTimeout(10);
    source.setSocketTimeout(silenceSeconds);
    source.setTcpKeepAlive(true);
    // The detail of an error can quote a whole row, payload included.
    source.setLogServerErrorDetail(false);
    if (url.hosts().size() > 1) {
      source.setTargetServerType("primary");
    }
    url.query().forEach((name, value) -> set(source, name, value));
    return source;
  }

  private static void set(PGSimpleDataSource source, String name, String value) {
    PGProperty property = PGProperty.forName(LIBPQ_NAMES.getOrDefault(name, name));
    if (property == PGProperty.SSL_ROOT_CERT && value.equals("system")) {
      source.setSslfactory("org.postgresql.ssl.DefaultJavaSSLFactory");
      source.setSslMode("verify-full");
    } else if (property != null) {
      source.setProperty(property, value);
    }
  }

  @Override
  public String toString() {
    return url.toString();
  }
}

package io.waybill.ledger;

import io.waybill.job.BadInput;
import io.waybill.job.ServerUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** The database setting, in JDBC's form or in libpq's, as hosting providers print it. */
final class DatabaseUrl {
  private static final String SETTING = "waybill.db.url (WAYBILL_DB_URL)";
  private static final List<String> SSL_MODES =
      List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");
  private static final Set<PGProperty> TIMEOUTS =
      Set.of(PGProperty.CONNECT_TIMEOUT, PGProperty.SOCKET_TIMEOUT);

  private final ServerUrl url;

  /**
   * Bounds a login by the socket's timeout. The driver's own login timeout interrupts the thread
   * that logs in, and a class whose initialisation that breaks stays broken until a restart.
   */
  private static final class Source extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;
    private static final int LOGIN_SECONDS = 10;

    private int silenceSeconds;

    void limitLogin() {
      silenceSeconds = getSocketTimeout();
      setSocketTimeout(LOGIN_SECONDS);
    }

    /** The pool would set it. */
    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password)
        throws SQLException {
      Connection connection = super.getConnection(user, password);
      connection.setNetworkTimeout(Runnable::run, silenceSeconds * 1000);
      return connection;
    }
  }

  DatabaseUrl(String text) {
    // The driver's own parser logs a URL that it cannot read, password and all.
    url = ServerUrl.parse(SETTING, text, "postgresql", "postgres", "jdbc:postgresql");
  }

  /** Unpooled connections that give up on a server silent for so long; 0 waits for ever. */
  PGSimpleDataSource dataSource(int silenceSeconds) {
    Source source = new Source();
    source.setServerNames(url.hosts().stream().map(ServerUrl.Host::name).toArray(String[]::new));
    source.setPortNumbers(url.hosts().stream().mapToInt(host -> host.portOr(5432)).toArray());
    source.setDatabaseName(url.path().isEmpty() ? null : url.path());
    source.setUser(url.user());
    source.setPassword(url.password());
    source.setApplicationName("waybill");
    source.setConnectTimeout(5);
    source.setSocketTimeout(silenceSeconds);
    source.setTcpKeepAlive(true);
    // The detail of an error can quote a whole row, payload included.
    source.setLogServerErrorDetail(false);
    if (url.hosts().size() > 1) {
      source.setTargetServerType("primary");
    }
    url.query().forEach((name, value) -> set(source, name, value));
    source.limitLogin();
    return source;
  }

  /** Names match loosely: the driver would ignore {@code sslMode}, and so check no certificate. */
  private static void set(PGSimpleDataSource source, String name, String value) {
    String letters = name.replaceAll("[_-]", "");
    for (PGProperty property : PGProperty.values()) {
      if (property.getName().equalsIgnoreCase(letters)) {
        set(source, property, value);
      }
    }
  }

  private static void set(PGSimpleDataSource source, PGProperty property, String value) {
    // The driver would find these out at each login, and that would pass for an outage.
    if (property == PGProperty.SSL_MODE && !SSL_MODES.contains(value.toLowerCase(Locale.ROOT))) {
      throw new BadInput(SETTING + " needs an sslmode that is one of " + SSL_MODES);
    }
    if (TIMEOUTS.contains(property) && !value.matches("\\d{1,6}")) {
      throw new BadInput(SETTING + " needs whole seconds for " + property.getName());
    }
    if (property == PGProperty.SSL_ROOT_CERT && value.equals("system")) {
      source.setSslfactory("org.postgresql.ssl.DefaultJavaSSLFactory");
      source.setSslMode("verify-full");
    } else {
      source.setProperty(property, value);
    }
  }

  @Override
  public String toString() {
    return url.toString();
  }
}

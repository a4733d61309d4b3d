package io.waybill.ledger.db;

import io.waybill.runtime.settings.IgnoredParameters;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.ServerUrl;
import io.waybill.runtime.text.ServerUrl.Host;
import java.io.File;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** The database setting, in JDBC's form or in libpq's, as hosting providers print it. */
final class DatabaseUrl {
  private static final String SETTING = "waybill.db.url (WAYBILL_DB_URL)";
  private static final List<String> SSL_MODES =
      List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");
  private static final Set<String> PLACE = Set.of("host", "port", "dbname");
  private static final Set<PGProperty> TIMEOUTS =
      Set.of(PGProperty.CONNECT_TIMEOUT, PGProperty.SOCKET_TIMEOUT);

  private final ServerUrl url;
  private final List<Host> hosts;
  private final String database;
  private final Map<PGProperty, String> properties = new EnumMap<>(PGProperty.class);

  /**
   * Bounds a login by the socket's timeout. The driver's own login timeout interrupts the thread
   * that logs in, and a class whose initialisation that breaks stays broken until a restart.
   */
  private static final class Source extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;
    private static final int LOGIN_SECONDS = 10;

    private int silenceSeconds;
    private boolean thresholdIsGiven;

    void limitLogin() {
      silenceSeconds = getSocketTimeout();
      setSocketTimeout(LOGIN_SECONDS);
    }

    /** The pool would set it. */
    @Override
    public void setLoginTimeout(int seconds) {}

    /** A closing pool waits this long for its own thread, and warns if that is not enough. */
    @Override
    public int getLoginTimeout() {
      return 1;
    }

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password)
        throws SQLException {
      Connection connection = super.getConnection(user, password);
      try {
        // A statement that was named on one server connection is unknown, or another, on the next.
        if (!thresholdIsGiven && Pooler.isBehind(connection)) {
          connection.unwrap(PGConnection.class).setPrepareThreshold(0);
        }
        connection.setNetworkTimeout(Runnable::run, silenceSeconds * 1000);
        return connection;
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
  }

  DatabaseUrl(String text) {
    // The driver's own parser logs a URL that it cannot read, password and all.
    url = ServerUrl.parse(SETTING, text, "postgresql", "postgres", "jdbc:postgresql");
    Map<String, String> place = new HashMap<>();
    url.query()
        .forEach(
            (name, value) -> {
              // Names match loosely: the driver would ignore sslMode, and so check no certificate.
              String letters = name.replaceAll("[_-]", "").toLowerCase(Locale.ROOT);
              if (PLACE.contains(letters)) {
                place.put(letters, value);
              } else {
                Stream.of(PGProperty.values())
                    .filter(property -> property.getName().equalsIgnoreCase(letters))
                    .findFirst()
                    .ifPresentOrElse(
                        property -> properties.put(property, checked(property, value)),
                        () -> IgnoredParameters.report(SETTING, name, value));
              }
            });
    hosts = hosts(url.hosts(), place.get("host"), place.get("port"));
    database = place.getOrDefault("dbname", url.path());
    applyRootCertificate();
  }

  /** Unpooled connections that give up on a server silent for so long; 0 waits for ever. */
  PGSimpleDataSource dataSource(int silenceSeconds) {
    Source source = new Source();
    source.setServerNames(hosts.stream().map(Host::name).toArray(String[]::new));
    source.setPortNumbers(hosts.stream().mapToInt(host -> host.portOr(5432)).toArray());
    source.setDatabaseName(database.isEmpty() ? null : database);
    source.setUser(url.user());
    source.setPassword(url.password());
    source.setApplicationName("waybill");
    source.setConnectTimeout(5);
    source.setSocketTimeout(silenceSeconds);
    source.setTcpKeepAlive(true);
    // The detail of an error can quote a whole row, payload included.
    source.setLogServerErrorDetail(false);
    if (hosts.size() > 1) {
      source.setTargetServerType("primary");
    }
    properties.forEach(source::setProperty);
    source.thresholdIsGiven = properties.containsKey(PGProperty.PREPARE_THRESHOLD);
    source.limitLogin();
    return source;
  }

  /** As in libpq, parameters win, and one port serves for every host. */
  private static List<Host> hosts(List<Host> inUrl, @Nullable String host, @Nullable String port) {
    List<Host> named = host == null ? inUrl : ServerUrl.hosts(SETTING, host);
    List<Integer> ports =
        port == null
            ? inUrl.stream().map(Host::port).toList()
            : Stream.of(port.split(",", -1)).map(each -> ServerUrl.port(SETTING, each)).toList();
    if (ports.size() != 1 && ports.size() != named.size()) {
      throw new BadInput(SETTING + " needs one port, or one for each host");
    }
    List<Host> hosts = new ArrayList<>();
    for (Host each : named) {
      int shared = ports.get(hosts.size() % ports.size());
      hosts.add(new Host(each.name(), host == null ? shared : each.portOr(shared)));
    }
    return hosts;
  }

  /** Given a root certificate, libpq checks the server under {@code require}; the driver not. */
  private void applyRootCertificate() {
    String root = properties.get(PGProperty.SSL_ROOT_CERT);
    String usual = properties.containsKey(PGProperty.SSL) ? "verify-full" : "prefer";
    String mode = properties.getOrDefault(PGProperty.SSL_MODE, usual).toLowerCase(Locale.ROOT);
    if ("system".equals(root)) {
      // Anyone can have a certificate from these authorities, so only the name proves anything.
      properties.remove(PGProperty.SSL_ROOT_CERT);
      properties.put(PGProperty.SSL_FACTORY, "org.postgresql.ssl.DefaultJavaSSLFactory");
      properties.put(PGProperty.SSL_MODE, "verify-full");
    } else if (mode.equals("require")) {
      if (root == null
          ? new File(System.getProperty("user.home"), ".postgresql/root.crt").exists()
          : !root.isEmpty()) {
        properties.put(PGProperty.SSL_MODE, "verify-ca");
      }
    } else if (root != null && !mode.startsWith("verify")) {
      IgnoredParameters.report(SETTING, "sslrootcert without sslmode=require or stricter", root);
    }
  }

  private static String checked(PGProperty property, String value) {
    // The driver would find these out at each login, and that would pass for an outage.
    if (property == PGProperty.SSL_MODE && !SSL_MODES.contains(value.toLowerCase(Locale.ROOT))) {
      throw new BadInput(SETTING + " needs an sslmode that is one of " + SSL_MODES);
    }
    if (TIMEOUTS.contains(property) && !value.matches("\\d{1,6}")) {
      throw new BadInput(SETTING + " needs whole seconds for " + property.getName());
    }
    return value;
  }

  @Override
  public String toString() {
    return hosts.stream().map(Host::toString).collect(Collectors.joining(","));
  }
}

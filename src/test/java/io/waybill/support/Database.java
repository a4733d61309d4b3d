package io.waybill.support;

import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** One test's database. Closing it drops it. Every query uses a connection of its own. */
public final class Database implements AutoCloseable {
  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final URI url;
  private final URI adminUrl;

  private Database(URI url, URI adminUrl) {
    this.url = url;
    this.adminUrl = adminUrl;
  }

  static Database create(URI adminUrl) {
    return create(adminUrl, "template1");
  }

  /** Another database with the same content, all of which belongs to its own owner. */
  Database copy() {
    // Or the reassigning would take this database along.
    admin().execute("ALTER DATABASE " + name() + " OWNER TO CURRENT_USER");
    Database copy = create(adminUrl, name());
    new Database(adminUrl.resolve("/" + copy.name()), adminUrl)
        .execute("REASSIGN OWNED BY " + name() + " TO " + copy.name());
    return copy;
  }

  private static Database create(URI adminUrl, String template) {
    Patience.letMidnightPass();
    String name = Servers.uniqueName("test");
    String password = UUID.randomUUID().toString();
    var admin = new Database(adminUrl, adminUrl);
    admin.execute("CREATE ROLE " + name + " LOGIN PASSWORD '" + password + "'");
    admin.execute("CREATE DATABASE " + name + " OWNER " + name + " TEMPLATE " + template);
    String server = adminUrl.getHost() + ":" + adminUrl.getPort();
    return new Database(
        URI.create("postgresql://" + name + ":" + password + "@" + server + "/" + name), adminUrl);
  }

  /** The name of the database, which is also that of its owner. */
  public String name() {
    return url.getPath().substring(1);
  }

  /** A {@code postgresql://} URL with the owner's name and password. */
  public String url() {
    return url.toString();
  }

  /** The server's superuser, in a database other than this one. Do not close it. */
  public Database admin() {
    return new Database(adminUrl, adminUrl);
  }

  public DataSource dataSource() {
    return dataSource(url);
  }

  /** For a {@code postgresql://} URL with a name and a password, such as a proxy's. */
  static DataSource dataSource(URI url) {
    String[] login = url.getUserInfo().split(":", 2);
    var source = new PGSimpleDataSource();
    source.setUrl("jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath());
    source.setUser(login[0]);
    source.setPassword(login[1]);
    return source;
  }

  public Connection connect() throws SQLException {
    return dataSource().getConnection();
  }

  public void execute(String sql, Object... parameters) {
    query(sql, row -> row, parameters);
  }

  /** The first column of each row, as text. */
  public List<String> column(String sql, Object... parameters) {
    return query(sql, row -> row.getString(1), parameters);
  }

  /** The number in the first column of the first row. */
  public long number(String sql, Object... parameters) {
    return query(sql, row -> row.getLong(1), parameters).get(0);
  }

  public <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) {
    return query(dataSource(), sql, reader, parameters);
  }

  public static <T> List<T> query(
      DataSource source, String sql, RowReader<T> reader, Object... parameters) {
    try (Connection connection = source.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      var values = new ArrayList<T>();
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            values.add(reader.read(rows));
          }
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    admin().execute("DROP DATABASE " + name() + " WITH (FORCE)");
    admin().execute("DROP ROLE " + name());
  }
}

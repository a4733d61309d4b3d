package io.waybill.ledger.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * One statement from {@code NAME.sql} in its class's package, with camel-jdbc's {@code :?name}
 * parameters.
 */
public final class Sql {
  private static final Pattern PARAMETER = Pattern.compile(":\\?(\\w+)");

  private final String text;
  private final String positional;
  private final List<String> names;

  private Sql(String source) {
    // camel-jdbc would take a :?name in a comment for a parameter.
    text = source.replaceAll("(?m)^\\s*--.*\\R", "").strip();
    positional = PARAMETER.matcher(text).replaceAll("?");
    names = PARAMETER.matcher(text).results().map(found -> found.group(1)).toList();
  }

  public static Sql of(Class<?> beside, String name) {
    try (InputStream file = beside.getResourceAsStream(name + ".sql")) {
      return new Sql(new String(Objects.requireNonNull(file, name).readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The statement as the body for a {@code jdbc} step. */
  public String text() {
    return text;
  }

  public List<Row> run(Connection connection, Parameters parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(positional)) {
      for (int i = 0; i < names.size(); i++) {
        String name = names.get(i);
        statement.setObject(i + 1, Objects.requireNonNull(parameters.asMap().get(name), name));
      }
      return statement.execute() ? rows(statement) : List.of();
    }
  }

  private static List<Row> rows(PreparedStatement statement) throws SQLException {
    try (ResultSet results = statement.getResultSet()) {
      ResultSetMetaData columns = results.getMetaData();
      List<Row> rows = new ArrayList<>();
      while (results.next()) {
        Map<String, Object> values = new HashMap<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          values.put(columns.getColumnLabel(i), results.getObject(i));
        }
        rows.add(new Row(values));
      }
      return rows;
    }
  }
}

package io.waybill.ledger.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Settings that go ahead of a statement, in its round trip. */
record Preamble(List<String> statements) {
  static final Preamble NONE = new Preamble(List.of());

  /**
   * The guards re-read a row that changed under them, which a stricter default would refuse. This
   * ends with the transaction, and {@code set local} would log a warning in auto-commit mode.
   */
  static final Preamble READ_COMMITTED = NONE.and("set transaction_isolation = 'read committed'");

  Preamble and(String... more) {
    return new Preamble(Stream.concat(statements.stream(), Stream.of(more)).toList());
  }

  /** The statement answers {@code execute()} as {@code sql} alone would. */
  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text() + sql);
    Overrides.Method execute =
        none -> {
          boolean rows = statement.execute();
          for (int i = 0; i < statements.size(); i++) {
            rows = statement.getMoreResults();
          }
          return rows;
        };
    return Overrides.of(PreparedStatement.class, statement, Map.of("execute", execute));
  }

  String text() {
    return String.join(";\n", statements) + ";\n";
  }
}

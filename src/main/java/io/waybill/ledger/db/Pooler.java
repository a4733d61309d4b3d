package io.waybill.ledger.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/**
 * A pooler such as PgBouncer, which may run each transaction on another server connection. Nothing
 * may be left on those: no named statement, no {@code LISTEN}, no session setting.
 */
public final class Pooler {
  private Pooler() {}

  /** A pooler cannot know at the login which process will serve, so it makes up a number. */
  public static boolean isBehind(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select pg_backend_pid()")) {
      return row.next() && row.getInt(1) != connection.unwrap(PGConnection.class).getBackendPID();
    }
  }
}

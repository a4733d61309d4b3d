package io.waybill.ledger.db;

import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;

/**
 * Makes the statements on a job's path use their indexes whatever the statistics say.
 *
 * <p>A ledger goes from ten rows to a million in seconds, and a plan cached for ten rows would scan
 * the million for every batch. So sequential scans are off, and the statements join with {@code =
 * any (array[x])}, which the planner can serve only by probing an index. Both columns of the key
 * are joined so: given the queue as a constant, it may read all of that queue's jobs first. The
 * settings last for one transaction and share its round trip, so a pooler or a host's own
 * connections never see them. The same goes for the isolation level and the timeouts.
 */
public final class IndexedConnections {
  private static final String PLANNER =
      "select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),"
          + " set_config('plan_cache_mode', 'force_generic_plan', true)";

  /**
   * A wait for a lock must end before the statement's time, or it would pass for a slow result; and
   * the statement before the socket's time, or a slow result would pass for an outage.
   */
  private static final String TIMEOUTS =
      ", set_config('statement_timeout', coalesce(most, 0)::text, true),"
          + " set_config('lock_timeout', coalesce(least(ceil(most / 2), "
          + millis("lock_timeout")
          + "), 0)::text, true) from least("
          + millis("statement_timeout")
          + ", nullif(";

  private static final String RESET =
      ";\nset local enable_seqscan to default; set local jit to default;"
          + " set local plan_cache_mode to default";

  private IndexedConnections() {}

  static Connection wrap(Connection connection) throws SQLException {
    return preparing(
        connection,
        Preamble.READ_COMMITTED.and(settings(connection)),
        connection.getAutoCommit() ? "" : RESET);
  }

  /**
   * For the last statement of a transaction that has its level and its timeouts already. The user's
   * deferred triggers run at the commit, with their own plans.
   */
  static Connection committing(Connection connection) {
    return preparing(connection, Preamble.NONE.and(PLANNER), RESET + ";\ncommit");
  }

  /** For statements that the planner may serve as it likes. */
  public static Connection unindexed(Connection connection) {
    return preparing(connection, Preamble.READ_COMMITTED, "");
  }

  private static String settings(Connection connection) throws SQLException {
    return PLANNER + TIMEOUTS + connection.getNetworkTimeout() / 10 * 9 + ", 0)) as most";
  }

  /** Null if the timeout is off. */
  private static String millis(String timeout) {
    return "nullif(ceil(1000 * extract(epoch from current_setting('%s')::interval)), 0)"
        .formatted(timeout);
  }

  private static Connection preparing(Connection connection, Preamble before, String after) {
    return Overrides.of(
        Connection.class,
        connection,
        Map.of(
            "prepareStatement",
            arguments -> prepare(connection, before, (String) arguments[0] + after)));
  }

  private static PreparedStatement prepare(Connection connection, Preamble before, String sql)
      throws SQLException {
    return Overrides.of(
        PreparedStatement.class,
        before.prepare(connection, sql),
        Map.of(
            // camel-jdbc asks only to count the parameters, and the driver would ask the server.
            "getParameterMetaData",
            arguments ->
                Overrides.of(
                    ParameterMetaData.class,
                    sql,
                    Map.of("getParameterCount", none -> (int) marks(sql)))));
  }

  /** Waybill's own SQL has no question mark but its parameters, so it needs no parser. */
  private static long marks(String sql) {
    return sql.chars().filter(each -> each == '?').count();
  }
}

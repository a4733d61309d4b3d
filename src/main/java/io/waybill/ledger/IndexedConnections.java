package io.waybill.ledger;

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
 * connections never see them.
 */
final class IndexedConnections {
  private static final String SET =
      "select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),"
          + " set_config('plan_cache_mode', 'force_generic_plan', true);\n";
  private static final String RESET =
      ";\nset local enable_seqscan to default; set local jit to default;"
          + " set local plan_cache_mode to default";

  private IndexedConnections() {}

  static Connection wrap(Connection connection) {
    return Overrides.of(
        Connection.class,
        connection,
        Map.of("prepareStatement", arguments -> prepare(connection, (String) arguments[0])));
  }

  private static PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(SET + sql + (connection.getAutoCommit() ? "" : RESET));
    return Overrides.of(
        PreparedStatement.class,
        statement,
        Map.of(
            "execute",
            arguments -> statement.execute() && statement.getMoreResults(),
            // camel-jdbc asks only to count the parameters, and the driver would ask the server.
            "getParameterMetaData",
            arguments ->
                Overrides.of(
                    ParameterMetaData.class,
                    sql,
                    Map.of("getParameterCount", none -> countParameters(sql)))));
  }

  private static int countParameters(String sql) {
    int count = 0;
    for (int at = sql.indexOf('?'); at >= 0; at = sql.indexOf('?', at + 1)) {
      count++;
    }
    return count;
  }
}

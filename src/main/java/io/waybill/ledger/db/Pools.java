package io.waybill.ledger.db;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.BadInput;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where connections come from. Users' SQL has a pool of its own, so that it cannot starve claims
 * and dispositions.
 *
 * @param ledger for Waybill's own short statements
 * @param users for {@code jdbc:waybill}, {@code onCommit} and long transactions
 * @param unpooled for the heartbeat and for migrations
 * @param owned the pools to close, none if the host handed over its own
 * @param front for HTTP requests, which must starve neither; null if there is only one source
 */
record Pools(
    DataSource ledger,
    DataSource users,
    DataSource unpooled,
    List<HikariDataSource> owned,
    @Nullable Pools front) {
  private static final int SIZE = 10;
  private static final int FRONT_SIZE = 4;
  private static final int SILENCE_SECONDS = 20;

  /** The least that the pool takes. It looks for idle connections every 30 seconds. */
  private static final int IDLE_MILLIS = 10_000;

  static Pools of(DatabaseUrl url, @Nullable String setting) {
    int size = setting == null ? SIZE : size(setting.strip());
    int frontSize = Math.min(size, FRONT_SIZE);
    HikariDataSource ledger = pool("ledger", url.dataSource(SILENCE_SECONDS), size, 3_000);
    HikariDataSource users = pool("users", url.dataSource(0), size, 30_000);
    HikariDataSource requests = pool("requests", url.dataSource(SILENCE_SECONDS), frontSize, 3_000);
    HikariDataSource submits = pool("submits", url.dataSource(SILENCE_SECONDS), frontSize, 30_000);
    DataSource unpooled = url.dataSource(0);
    Pools front = new Pools(requests, submits, unpooled, List.of(), null);
    return new Pools(ledger, users, unpooled, List.of(ledger, users, requests, submits), front);
  }

  static Pools of(DataSource host) {
    DataSource asItIs = lending(host, 0);
    return new Pools(lending(host, SILENCE_SECONDS), asItIs, asItIs, List.of(), null);
  }

  /**
   * With no socket timeout, a silent network would hold a commit for ever. Each connection goes
   * back with the timeout that it came with, which not every pool sees to.
   */
  private static DataSource lending(DataSource host, int silenceSeconds) {
    return Overrides.of(
        DataSource.class,
        host,
        Map.of("getConnection", none -> lend(host.getConnection(), silenceSeconds)));
  }

  private static Connection lend(Connection connection, int silenceSeconds) throws SQLException {
    int own;
    try {
      own = connection.getNetworkTimeout();
      if (own == 0 && silenceSeconds > 0) {
        connection.setNetworkTimeout(Runnable::run, silenceSeconds * 1000);
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    Overrides.Method giveBack =
        none -> {
          try (connection) {
            if (!connection.isClosed() && connection.getNetworkTimeout() != own) {
              connection.setNetworkTimeout(Runnable::run, own);
            }
          }
          return null;
        };
    return Overrides.of(Connection.class, connection, Map.of("close", giveBack));
  }

  void discardIdle() {
    for (HikariDataSource pool : owned) {
      HikariPoolMXBean started = pool.getHikariPoolMXBean();
      if (started != null) {
        started.softEvictConnections();
      }
    }
  }

  void close() {
    owned.forEach(HikariDataSource::close);
  }

  private static int size(String setting) {
    if (!setting.matches("[1-9]\\d{0,2}")) {
      throw new BadInput("waybill.db.pool needs a number of connections from 1 to 999");
    }
    return Integer.parseInt(setting);
  }

  private static HikariDataSource pool(String name, DataSource source, int size, long waitMillis) {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName("waybill-" + name);
    pool.setThreadFactory(Threads.named("pool-" + name));
    pool.setDataSource(source);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pool.setIdleTimeout(IDLE_MILLIS);
    pool.setConnectionTimeout(waitMillis);
    pool.setValidationTimeout(2_000);
    pool.setInitializationFailTimeout(-1);
    return pool;
  }
}

package io.waybill.ledger;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.waybill.job.Threads;
import java.util.List;
import javax.sql.DataSource;

/**
 * Where connections come from. Users' SQL has a pool of its own, so that it cannot starve claims
 * and dispositions.
 *
 * @param ledger for Waybill's own short statements
 * @param users for {@code jdbc:waybill}, {@code onCommit} and long transactions
 * @param unpooled for the heartbeat and for migrations
 * @param owned the pools to close, none if the host handed over its own
 */
record Pools(
    DataSource ledger, DataSource users, DataSource unpooled, List<HikariDataSource> owned) {
  private static final int SIZE = 10;
  private static final int SILENCE_SECONDS = 20;

  static Pools of(DatabaseUrl url) {
    HikariDataSource ledger = pool("ledger", url.dataSource(SILENCE_SECONDS), 3_000);
    HikariDataSource users = pool("users", url.dataSource(0), 30_000);
    return new Pools(ledger, users, url.dataSource(0), List.of(ledger, users));
  }

  static Pools of(DataSource host) {
    return new Pools(host, host, host, List.of());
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

  private static HikariDataSource pool(String name, DataSource source, long waitMillis) {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName("waybill-" + name);
    pool.setThreadFactory(Threads.named("pool-" + name));
    pool.setDataSource(source);
    pool.setMaximumPoolSize(SIZE);
    pool.setMinimumIdle(0);
    pool.setConnectionTimeout(waitMillis);
    pool.setValidationTimeout(2_000);
    pool.setInitializationFailTimeout(-1);
    // The guards re-read a row that changed under them, which a stricter default would refuse.
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    return pool;
  }
}

package io.waybill.ledger;

import io.waybill.job.BadInput;
import io.waybill.job.ServerFailure;
import io.waybill.runtime.Halt;
import io.waybill.runtime.Outage;
import io.waybill.runtime.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The way to the PostgreSQL schema {@code waybill}. It connects at first use. The other classes of
 * this package each hold the statements of one subject, and fail with {@link ServerFailure}.
 */
public final class Ledger implements AutoCloseable {
  /** The patience of a caller that outwaits any outage. */
  static final Duration FOR_EVER = Duration.ofDays(36_500);

  private static final long RETRY_MILLIS = 250;

  private final Pools pools;
  private final String server;
  private final Outage outage = new Outage("the database");
  private final Halt halt = new Halt();

  @SuppressWarnings("ThreadLocalUsage") // Two ledgers in one JVM must not share a transaction.
  private final ThreadLocal<Transaction> transaction = new ThreadLocal<>();

  private final ExecutorService committers = Executors.newCachedThreadPool(Threads.named("commit"));
  private final CountDownLatch closed = new CountDownLatch(1);

  private Ledger(Pools pools, String server) {
    this.pools = pools;
    this.server = server;
  }

  /** The ledger at a {@code jdbc:postgresql:}, {@code postgres:} or {@code postgresql:} URL. */
  public static Ledger at(String url) {
    return at(url, null);
  }

  /** The same, with the text of the setting {@code waybill.db.pool}, if it is set. */
  public static Ledger at(String url, @Nullable String pool) {
    DatabaseUrl database = new DatabaseUrl(url);
    return new Ledger(Pools.of(database, pool), "the database at " + database);
  }

  /** The ledger behind a host's own connections, which stay open when this closes. */
  public static Ledger on(DataSource host) {
    return new Ledger(Pools.of(host), "the database");
  }

  public static BadInput missingUrl() {
    return new BadInput(
        "set WAYBILL_DB_URL (or waybill.db.url) to postgresql://USER:PASSWORD@HOST/DATABASE");
  }

  /** The same ledger on a few connections of its own, which close when this does. */
  public Ledger front() {
    return new Ledger(Objects.requireNonNullElse(pools.front(), pools), server);
  }

  public Outage outage() {
    return outage;
  }

  /** Ends the worker that uses this ledger. */
  public Halt halt() {
    return halt;
  }

  /** For {@code jdbc:waybill}: the calling thread's transaction if it has one, else the pool. */
  public DataSource userDataSource() {
    return Overrides.of(
        DataSource.class, pools.users(), Map.of("getConnection", none -> connect(pools.users())));
  }

  /** For the {@code jdbc} steps of Waybill's own routes. */
  public DataSource jobDataSource() {
    return Overrides.of(
        DataSource.class, pools.ledger(), Map.of("getConnection", none -> connectIndexed()));
  }

  /** Opens a transaction that every statement of this thread joins until it is closed. */
  public Transaction begin() {
    return begin(pools.users());
  }

  /** The same, for a few short statements of Waybill's own. */
  Transaction beginOwn() {
    return begin(pools.ledger());
  }

  private Transaction begin(DataSource pool) {
    try {
      return new Transaction(this, borrow(pool, /* autoCommit= */ false), transaction);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Runs {@code action} if the calling thread's transaction commits. */
  public void afterCommit(Runnable action) {
    transaction.get().afterCommit(action);
  }

  public boolean inTransaction() {
    return transaction.get() != null;
  }

  /**
   * Repeats {@code statement} in place until the database takes it. Only a data error, closing the
   * ledger, or the end of {@code patience} ends the wait.
   */
  public <T> T untilHeld(Callable<T> statement, Duration patience) throws Exception {
    try {
      return repeat(statement, patience);
    } finally {
      outage.ended();
    }
  }

  private <T> T repeat(Callable<T> statement, Duration patience) throws Exception {
    long start = System.nanoTime();
    while (true) {
      try {
        return statement.call();
      } catch (Exception e) {
        SQLException cause = SqlErrors.find(e).orElse(null);
        if (cause == null || SqlErrors.isDataError(e)) {
          throw e;
        }
        if (!SqlErrors.isConflict(e)) {
          pools.discardIdle();
          outage.began(String.valueOf(explain(cause).getMessage()));
        }
        if (System.nanoTime() - start > patience.toNanos()
            || closed.await(RETRY_MILLIS, TimeUnit.MILLISECONDS)) {
          throw explain(cause);
        }
      }
    }
  }

  /** Runs a statement that must reach jobs through an index. See {@link IndexedConnections}. */
  List<Row> run(Sql sql, Parameters parameters) {
    try (Connection connection = connectIndexed()) {
      return sql.run(connection, parameters);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Runs a statement that the planner may serve as it likes, such as a report. */
  List<Row> query(Sql sql, Parameters parameters) {
    try (Connection connection = connect(pools.ledger())) {
      return sql.run(connection, parameters);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  DataSource unpooled() {
    return pools.unpooled();
  }

  /** After a failover, an idle connection may lead to a server that is gone or read-only. */
  public void discardIdleConnections() {
    pools.discardIdle();
  }

  Executor committers() {
    return committers;
  }

  /** One line for a failure of the database. Anything else is a bug, and is thrown as it is. */
  public ServerFailure explain(Exception failure) {
    return SqlErrors.explain(
        server, SqlErrors.find(failure).orElseThrow(() -> new IllegalStateException(failure)));
  }

  private Connection connectIndexed() throws SQLException {
    return IndexedConnections.wrap(connect(pools.ledger()));
  }

  private Connection connect(DataSource pool) throws SQLException {
    Transaction joined = transaction.get();
    // A host's pool may have auto-commit off, and then nothing here would ever commit.
    return joined == null ? borrow(pool, /* autoCommit= */ true) : joined.shared();
  }

  private static Connection borrow(DataSource pool, boolean autoCommit) throws SQLException {
    Connection connection = pool.getConnection();
    try {
      connection.setAutoCommit(autoCommit);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public void close() {
    closed.countDown();
    committers.shutdownNow();
    pools.close();
  }
}

package io.waybill.ledger.db;

import com.zaxxer.hikari.HikariDataSource;
import io.waybill.ledger.db.SqlErrors.Kind;
import io.waybill.runtime.Halt;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.SharedThreads;
import io.waybill.runtime.text.BadInput;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.camel.RuntimeCamelException;
import org.jspecify.annotations.Nullable;

/**
 * The way to the PostgreSQL schema {@code waybill}. It connects at first use. The classes of the
 * packages beside it hold the statements, a subject each, and fail with {@link ServerFailure}.
 */
public final class Ledger implements AutoCloseable {
  /** The patience of a caller that outwaits any outage. */
  public static final Duration FOR_EVER = Duration.ofDays(36_500);

  private static final Sql PING = Sql.of(Ledger.class, "ping");
  private static final long RETRY_MILLIS = 250;
  private static final Duration QUIET = Duration.ofSeconds(5);
  private static final int WITHOUT_END = 0;

  /** A parent stays locked while its children are stored, and there may be a million. */
  private static final Duration LONGEST_LOCK = Duration.ofMinutes(3);

  /**
   * Every queue has group commits of its own, and more threads would only wait for a connection.
   */
  private static final int COMMITS_AT_ONCE = 32;

  private final Pools pools;
  private final String server;
  private final Outage outage = new Outage("the database");
  private final Halt halt = new Halt();

  @SuppressWarnings("ThreadLocalUsage") // Two ledgers in one JVM must not share a transaction.
  private final ThreadLocal<Transaction> transaction = new ThreadLocal<>();

  private final SharedThreads threads = new SharedThreads(COMMITS_AT_ONCE);
  private final Executor committers = threads.named("commit");
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean servesWorker;

  /** Set at a halt that began here. From then on no job's outcome is recorded, so none fails. */
  private volatile @Nullable ServerFailure unusable;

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

  /** From now on an error that only an operator can mend halts; a command just reports it. */
  public void serveWorker() {
    servesWorker = true;
  }

  /** Halts this ledger's worker, if it has one. Gives {@code why} back, to be thrown. */
  ServerFailure halting(ServerFailure why) {
    if (servesWorker) {
      unusable = why;
      halt.because(String.valueOf(why.getMessage()));
    }
    return why;
  }

  /** For {@code jdbc:waybill}: the calling thread's transaction if it has one, else the pool. */
  public DataSource userDataSource() {
    return Overrides.of(
        DataSource.class, pools.users(), Map.of("getConnection", none -> connectUser()));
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

  /** How many of those can be open at once. The size of a host's pool is not known. */
  public int transactionsAtOnce() {
    return pools.users() instanceof HikariDataSource own
        ? own.getMaximumPoolSize()
        : Integer.MAX_VALUE;
  }

  /** The same as {@link #begin()}, for a few short statements of Waybill's own. */
  public Transaction beginOwn() {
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
   * Repeats {@code statement} in place until the database takes it. Only an error that waiting
   * cannot mend, closing the ledger, or the end of {@code patience} ends the wait.
   */
  public <T> T untilHeld(Supplier<T> statement, Duration patience) {
    try {
      return untilHeld(statement::get, patience, WITHOUT_END);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for the database", e);
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  /** The same, but it also ends at overrun number {@code overruns}, unless that is 0. */
  <T> T untilHeld(Callable<T> statement, Duration patience, int overruns) throws Exception {
    try {
      return repeat(statement, patience, overruns);
    } finally {
      outage.ended();
    }
  }

  private <T> T repeat(Callable<T> statement, Duration patience, int mostOverruns)
      throws Exception {
    long start = System.nanoTime();
    int overruns = 0;
    while (true) {
      ServerFailure halted = unusable;
      if (halted != null) {
        throw ServerFailure.refusal("the worker has halted: " + halted.getMessage(), null);
      }
      try {
        return statement.call();
      } catch (Exception | OutOfMemoryError e) {
        haltIfUnmendable(e);
        Kind kind = SqlErrors.kind(e);
        boolean waits =
            switch (kind) {
              case OUTAGE, CONFLICT -> true;
              case OVERRUN -> ++overruns != mostOverruns;
              case DATA, BROKEN, NO_MEMORY, NONE -> false;
            };
        if (!waits) {
          throw e;
        }
        ServerFailure failure = describe(e);
        if (kind == Kind.OUTAGE) {
          pools.discardIdle();
        }
        // Others' locks are common and brief, but one that is held for long must be reported.
        if (kind != Kind.CONFLICT || System.nanoTime() - start > QUIET.toNanos()) {
          outage.began(String.valueOf(failure.getMessage()));
        }
        if (System.nanoTime() - start > patience.toNanos()
            || closed.await(RETRY_MILLIS, TimeUnit.MILLISECONDS)) {
          throw failure;
        }
      }
    }
  }

  /** For a failure of one of Waybill's own statements, never of the user's. */
  public void haltIfUnmendable(Throwable failure) {
    Kind kind = SqlErrors.kind(failure);
    if (kind == Kind.NO_MEMORY) {
      Halt.ifOutOfMemory(failure);
      halting(ServerFailure.refusal("it ran out of memory; give it a larger heap", failure));
    } else if (kind == Kind.BROKEN) {
      halting(describe(failure));
    }
  }

  /** Runs a statement that must reach jobs through an index. See {@link IndexedConnections}. */
  public List<Row> run(Sql sql, Parameters parameters) {
    try (Connection connection = connectIndexed()) {
      return sql.run(connection, parameters);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** The same, repeated through an outage, so the statement must be safe to repeat. */
  public List<Row> runUntilHeld(Sql sql, Parameters parameters) {
    return untilHeld(() -> run(sql, parameters), FOR_EVER);
  }

  /** The same, repeated while a worker keeps its jobs locked, or locks them in another order. */
  public List<Row> runThroughConflicts(Sql sql, Parameters parameters) {
    long deadline = System.nanoTime() + LONGEST_LOCK.toNanos();
    while (true) {
      try {
        return run(sql, parameters);
      } catch (ServerFailure e) {
        if (!SqlErrors.isConflict(e) || System.nanoTime() - deadline > 0 || inTransaction()) {
          throw e;
        }
      }
    }
  }

  /** Runs a statement that the planner may serve as it likes, such as a report. */
  public List<Row> query(Sql sql, Parameters parameters) {
    try (Connection connection = IndexedConnections.unindexed(connect(pools.ledger()))) {
      return sql.run(connection, parameters);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** One round trip that changes nothing. */
  public void ping() {
    query(PING, new Parameters());
  }

  /** A connection of the caller's own, which fails at once and with the server's own reason. */
  public Connection unpooled(boolean autoCommit) throws SQLException {
    return borrow(pools.unpooled(), autoCommit);
  }

  /** A source that gives {@code connection} every time. */
  DataSource sourceOf(Connection connection) {
    return Overrides.of(
        DataSource.class, pools.unpooled(), Map.of("getConnection", none -> connection));
  }

  /** After a failover, an idle connection may lead to a server that is gone or read-only. */
  public void discardIdleConnections() {
    pools.discardIdle();
  }

  Executor committers() {
    return committers;
  }

  /**
   * One line for a failure of Waybill's own statement, which halts the worker if only an operator
   * can mend it. What is not the database's failure is a bug, and is thrown as it is.
   */
  public ServerFailure explain(Exception failure) {
    haltIfUnmendable(failure);
    return describe(failure);
  }

  private ServerFailure describe(Throwable failure) {
    return SqlErrors.explain(
        server, SqlErrors.find(failure).orElseThrow(() -> new IllegalStateException(failure)));
  }

  private Connection connectUser() throws SQLException {
    Transaction joined = transaction.get();
    return joined == null ? UserStatement.on(connect(pools.users()), null) : joined.forUser();
  }

  private Connection connectIndexed() throws SQLException {
    Transaction joined = transaction.get();
    return joined != null && joined.isAtLastStatement()
        ? IndexedConnections.committing(joined.shared())
        : IndexedConnections.wrap(connect(pools.ledger()));
  }

  private Connection connect(DataSource pool) throws SQLException {
    Transaction joined = transaction.get();
    // A host's pool may have auto-commit off, and then nothing here would ever commit.
    return joined == null ? borrow(pool, /* autoCommit= */ true) : joined.shared();
  }

  private static Connection borrow(DataSource pool, boolean autoCommit) throws SQLException {
    Connection connection;
    try {
      connection = pool.getConnection();
    } catch (SQLException e) {
      throw new SqlErrors.NoConnection(e);
    }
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
    threads.stop();
    pools.close();
  }
}

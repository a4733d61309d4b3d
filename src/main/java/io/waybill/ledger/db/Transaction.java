package io.waybill.ledger.db;

import io.waybill.runtime.Proxies;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A transaction bound to the thread that opened it. Closing it without a commit rolls it back. */
public final class Transaction implements AutoCloseable {
  private final Ledger ledger;
  private final Connection connection;
  private final Connection shared;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final ThreadLocal<Transaction> binding;
  private Preamble preamble = Preamble.NONE;
  private boolean atLastStatement;
  private boolean ended;

  Transaction(Ledger ledger, Connection connection, ThreadLocal<Transaction> binding) {
    this.ledger = ledger;
    this.connection = connection;
    this.binding = binding;
    shared = Proxies.of(Connection.class, this::guard);
    binding.set(this);
  }

  /** Runs {@code work} inside this transaction from any thread, one thread at a time. */
  public synchronized <T> T join(Callable<T> work) throws Exception {
    if (ended) {
      throw new IllegalStateException("the onCommit transaction ended before this step ran");
    }
    Transaction own = binding.get();
    binding.set(this);
    try {
      return work.call();
    } finally {
      binding.set(own);
    }
  }

  /** Treats the connection as lost if the server is silent for this long. */
  public void giveUpAfter(Duration silence) {
    try {
      connection.setNetworkTimeout(Runnable::run, Math.toIntExact(silence.toMillis()));
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  /**
   * Makes these {@code set local} statements hold for all that follows. Call it first. They are
   * sent with the first statement that can take them along.
   */
  public void setFirst(String... settings) {
    preamble = Preamble.READ_COMMITTED.and(settings);
  }

  /** Rolls back, and says whether the database, and no statement here, caused {@code failure}. */
  public boolean isOutage(Throwable failure) {
    try {
      // A connection error alone proves nothing: the route may have used another database.
      connection.rollback();
      return switch (SqlErrors.kind(failure)) {
        case CONFLICT -> true;
        case OUTAGE -> !SqlErrors.isConnectionError(failure);
        case OVERRUN, DATA, BROKEN, NO_MEMORY, NONE -> false;
      };
    } catch (SQLException connectionLost) {
      return true;
    }
  }

  /** Gives the way back to this point, which also forgives a statement that has failed since. */
  public Runnable savepoint() {
    try (Statement statement = connection.createStatement()) {
      // After a savepoint the level can no longer be changed.
      statement.execute(Preamble.READ_COMMITTED.text());
      Savepoint here = connection.setSavepoint();
      return () -> {
        try {
          connection.rollback(here);
        } catch (SQLException e) {
          throw ledger.explain(e);
        }
      };
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  public void commit() {
    end();
    try {
      connection.commit();
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
    afterCommit.forEach(Runnable::run);
  }

  /** Runs {@code last}, which is one statement on a job's path, and commits in its round trip. */
  public <T> T commitWith(Callable<T> last) throws Exception {
    end();
    atLastStatement = true;
    T answer = last.call();
    afterCommit.forEach(Runnable::run);
    return answer;
  }

  boolean isAtLastStatement() {
    return atLastStatement;
  }

  /** The settings of {@link #setFirst} that have not been sent yet. */
  Preamble preamble() {
    return preamble;
  }

  void sentPreamble() {
    preamble = Preamble.NONE;
  }

  void sendPreamble() throws SQLException {
    if (!preamble.equals(Preamble.NONE)) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(preamble.text());
      }
      sentPreamble();
    }
  }

  private synchronized void end() {
    ended = true;
  }

  Connection forUser() {
    return UserStatement.on(shared, this);
  }

  Connection shared() throws SQLException {
    sendPreamble();
    return shared;
  }

  void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  /** Keeps those who share the connection from ending the transaction. */
  private @Nullable Object guard(Object proxy, Method method, Object[] arguments) throws Throwable {
    boolean ends =
        switch (method.getName()) {
          // camel-jdbc commits and closes after each statement.
          case "close", "commit", "setAutoCommit" -> true;
          // The server has already doomed the transaction, and a real rollback would let later
          // statements commit alone. One to a savepoint is allowed.
          case "rollback" -> method.getParameterCount() == 0;
          default -> false;
        };
    Object made = ends ? null : Proxies.forward(connection, method, arguments);
    // camel-sql commits a batch on its statement's connection.
    return made instanceof Statement || made instanceof DatabaseMetaData
        ? Overrides.of(method.getReturnType(), made, Map.of("getConnection", none -> proxy))
        : made;
  }

  @Override
  public void close() {
    end();
    binding.remove();
    try (connection) {
      connection.rollback();
    } catch (SQLException connectionLost) {
      // The server rolls back when it notices; the other connections are probably gone too.
      ledger.discardIdleConnections();
    }
  }
}

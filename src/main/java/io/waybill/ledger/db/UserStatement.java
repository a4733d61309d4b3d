package io.waybill.ledger.db;

import io.waybill.runtime.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;

/**
 * A prepared statement of the user's, in one round trip where it would take three. Its parameters
 * are counted here, and not by the server. And it is prepared only when its use is known, since a
 * plain {@code execute()} can take its transaction's {@link Preamble} along and a batch cannot.
 */
final class UserStatement implements InvocationHandler {
  /** Camel calls these around every statement, and they send nothing. */
  private static final Set<String> LOCAL =
      Set.of("getAutoCommit", "setAutoCommit", "commit", "rollback", "isClosed", "close");

  private static final List<String> REUSES =
      List.of("set", "clearParameters", "addBatch", "execute");

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Setter(Method method, Object[] arguments) {}

  private final Connection connection;
  private final @Nullable Transaction transaction;
  private final String sql;
  private final List<Setter> setters = new ArrayList<>();
  private @Nullable PreparedStatement prepared;
  private boolean hasPreamble;

  private UserStatement(Connection connection, @Nullable Transaction transaction, String sql) {
    this.connection = connection;
    this.transaction = transaction;
    this.sql = sql;
  }

  /** Makes {@code connection} give such statements. */
  static Connection on(Connection connection, @Nullable Transaction transaction) {
    return Proxies.of(
        Connection.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("prepareStatement") && arguments.length == 1) {
            return Proxies.of(
                PreparedStatement.class,
                new UserStatement(connection, transaction, (String) arguments[0]));
          } else if (transaction != null && !LOCAL.contains(method.getName())) {
            transaction.sendPreamble();
          }
          return Proxies.forward(connection, method, arguments);
        });
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    if (name.equals("getParameterMetaData")) {
      return parameters();
    } else if (prepared == null && name.equals("close")) {
      return null;
    } else if (prepared == null
        && transaction != null
        && !transaction.preamble().equals(Preamble.NONE)) {
      if (name.startsWith("set") && Stream.of(arguments).allMatch(UserStatement::isFixed)) {
        setters.add(new Setter(method, arguments));
        return null;
      } else if (name.equals("execute")) {
        hasPreamble = true;
        boolean rows = withSetters(transaction.preamble().prepare(connection, sql)).execute();
        transaction.sentPreamble();
        return rows;
      }
    } else if (prepared != null && hasPreamble && REUSES.stream().anyMatch(name::startsWith)) {
      prepared.close();
      prepared = null;
      hasPreamble = false;
    }
    return Proxies.forward(alone(), method, arguments);
  }

  /** The caller could change any other value before a put-off setter reads it. */
  private static boolean isFixed(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof UUID
        || value instanceof Temporal;
  }

  private PreparedStatement alone() throws Throwable {
    if (prepared != null) {
      return prepared;
    } else if (transaction != null) {
      transaction.sendPreamble();
    }
    return withSetters(connection.prepareStatement(sql));
  }

  private PreparedStatement withSetters(PreparedStatement statement) throws Throwable {
    prepared = statement;
    for (Setter setter : setters) {
      Proxies.forward(statement, setter.method(), setter.arguments());
    }
    return statement;
  }

  /** As the driver does, which knows a question mark in a string or a comment for none. */
  private int countParameters() throws SQLException {
    return Parser.parseJdbcSql(sql, true, true, false, false, false).stream()
        .mapToInt(statement -> statement.bindPositions.length)
        .sum();
  }

  private ParameterMetaData parameters() {
    return Proxies.of(
        ParameterMetaData.class,
        (proxy, method, arguments) ->
            method.getName().equals("getParameterCount")
                ? countParameters()
                : Proxies.forward(alone().getParameterMetaData(), method, arguments));
  }
}

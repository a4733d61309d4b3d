package io.waybill.ledger.db;

import io.waybill.runtime.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Setter(Method method, Object[] arguments) {}

  private final Connection connection;
  private final @Nullable Transaction transaction;
  private final String sql;
  private final List<Setter> setters = new ArrayList<>();
  private @Nullable PreparedStatement prepared;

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
    } else if (prepared == null && name.startsWith("set")) {
      setters.add(new Setter(method, arguments));
      return null;
    } else if (prepared == null && name.equals("close")) {
      return null;
    } else if (prepared == null && transaction != null && name.equals("execute")) {
      Object rows = Proxies.forward(prepare(transaction.preamble()), method, arguments);
      transaction.sentPreamble();
      return rows;
    }
    return Proxies.forward(alone(), method, arguments);
  }

  private PreparedStatement alone() throws Throwable {
    if (prepared != null) {
      return prepared;
    } else if (transaction != null) {
      transaction.sendPreamble();
    }
    return prepare(Preamble.NONE);
  }

  private PreparedStatement prepare(Preamble preamble) throws Throwable {
    PreparedStatement statement = preamble.prepare(connection, sql);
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

package io.waybill.ledger.db;

import io.waybill.runtime.Proxies;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Overrides a few methods of a JDBC object, whose interfaces are too wide to write out. */
final class Overrides {
  /** Stands in for every overload of one method. */
  interface Method {
    @Nullable Object call(Object[] arguments) throws SQLException;
  }

  private Overrides() {}

  static <T> T of(Class<T> type, Object target, Map<String, Method> methods) {
    return Proxies.of(
        type,
        (proxy, method, arguments) -> {
          Method override = methods.get(method.getName());
          return override == null
              ? Proxies.forward(target, method, arguments)
              : override.call(arguments);
        });
  }
}

package io.waybill.ledger.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Overrides a few methods of a JDBC object, whose interfaces are too wide to write out. */
final class Overrides {
  /** Stands in for every overload of one method. */
  interface Method {
    @Nullable Object call(Object[] arguments) throws SQLException;
  }

  static final Method IGNORED = arguments -> null;

  private Overrides() {}

  static <T> T of(Class<T> type, Object target, Map<String, Method> methods) {
    return type.cast(
        Proxy.newProxyInstance(
            Overrides.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Method override = methods.get(method.getName());
              try {
                return override == null
                    ? method.invoke(target, arguments)
                    : override.call(arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            }));
  }
}

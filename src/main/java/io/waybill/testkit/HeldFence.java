package io.waybill.testkit;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The database under an {@code onCommit} transaction. The only statement that reaches it is the
 * fence, and in a route test no claim lapses, so the one row of every answer says "running".
 */
final class HeldFence implements InvocationHandler {
  private boolean read;

  private HeldFence() {}

  static DataSource dataSource() {
    return (DataSource) of(DataSource.class);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "execute", "getMoreResults" -> true;
      case "getAutoCommit" -> false;
      case "getColumnCount" -> 1;
      case "getColumnLabel" -> "state";
      case "getObject" -> "running";
      case "next" -> nextRow();
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "no database";
      default -> method.getReturnType().isInterface() ? of(method.getReturnType()) : null;
    };
  }

  private boolean nextRow() {
    boolean first = !read;
    read = true;
    return first;
  }

  private static Object of(Class<?> type) {
    return Proxy.newProxyInstance(
        HeldFence.class.getClassLoader(), new Class<?>[] {type}, new HeldFence());
  }
}

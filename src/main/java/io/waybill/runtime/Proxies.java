package io.waybill.runtime;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** For changing a method or two of a library's interface that is too wide to write out. */
public final class Proxies {
  private Proxies() {}

  /** In the interface's own loader, which under OSGi is the one sure to see all that it names. */
  public static <T> T of(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Passes a call on to {@code target}, and throws the very exception that it throws. */
  public static @Nullable Object forward(
      Object target, Method method, Object @Nullable [] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  public static boolean isHandledBy(Object candidate, Class<? extends InvocationHandler> handler) {
    return Proxy.isProxyClass(candidate.getClass())
        && handler.isInstance(Proxy.getInvocationHandler(candidate));
  }
}

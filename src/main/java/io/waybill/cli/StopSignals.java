package io.waybill.cli;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Hears SIGTERM and SIGINT. A shutdown hook would not do: it cannot choose the exit code, and it
 * would take a step's {@code System.exit} for an orderly stop, which no job is charged for.
 */
final class StopSignals {
  private StopSignals() {}

  /** By reflection, because the compiler's warning about {@code sun.misc} cannot be suppressed. */
  static void onStop(Runnable action) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
    var run =
        MethodHandles.publicLookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
    Object handler =
        MethodHandleProxies.asInterfaceInstance(
            handlerType, MethodHandles.dropArguments(run.bindTo(action), 0, signal));
    for (String name : List.of("TERM", "INT")) {
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    }
  }
}

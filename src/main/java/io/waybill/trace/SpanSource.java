package io.waybill.trace;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;
import org.apache.camel.spi.Registry;
import org.jspecify.annotations.Nullable;

/** Where spans come from, and how the host writes a context into headers. */
record SpanSource(Tracer tracer, TextMapPropagator propagator) {
  private static final Supplier<OpenTelemetry> GLOBAL = global();

  /** What {@link Export} has started. */
  static volatile @Nullable OpenTelemetry own;

  static @Nullable SpanSource in(Registry beans) {
    OpenTelemetry bean = beans.findSingleByType(OpenTelemetry.class);
    if (bean != null && traces(bean)) {
      return of(bean);
    }
    // This is all that camel-opentelemetry2 asks a host for.
    Tracer tracer = bean == null ? beans.findSingleByType(Tracer.class) : null;
    return tracer == null ? null : new SpanSource(tracer, TextMapPropagator.noop());
  }

  static @Nullable SpanSource ofProcess() {
    OpenTelemetry started = own;
    if (started != null) {
      return of(started);
    }
    OpenTelemetry global = GLOBAL.get();
    return traces(global) ? of(global) : null;
  }

  private static SpanSource of(OpenTelemetry telemetry) {
    return new SpanSource(
        telemetry.getTracer("io.waybill"), telemetry.getPropagators().getTextMapPropagator());
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean traces(OpenTelemetry telemetry) {
    return telemetry.getTracerProvider() != TracerProvider.noop();
  }

  /** A plain {@code get()} would set the global for good, and the host could no longer. */
  private static Supplier<OpenTelemetry> global() {
    try {
      OpenTelemetry unused = GlobalOpenTelemetry.getOrNoop();
      return GlobalOpenTelemetry::getOrNoop;
    } catch (NoSuchMethodError before157) {
      // Spring Boot 3 chooses such a release.
      return olderGlobal();
    }
  }

  private static Supplier<OpenTelemetry> olderGlobal() {
    try {
      Class.forName("io.opentelemetry.javaagent.OpenTelemetryAgent", false, null);
      return GlobalOpenTelemetry::get;
    } catch (ClassNotFoundException noAgent) {
      try {
        VarHandle field =
            MethodHandles.privateLookupIn(GlobalOpenTelemetry.class, MethodHandles.lookup())
                .unreflectVarHandle(
                    GlobalOpenTelemetry.class.getDeclaredField("globalOpenTelemetry"));
        return () ->
            (Object) field.getVolatile() instanceof OpenTelemetry set ? set : OpenTelemetry.noop();
      } catch (ReflectiveOperationException closed) {
        return OpenTelemetry::noop;
      }
    }
  }
}

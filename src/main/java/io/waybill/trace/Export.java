package io.waybill.trace;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Scope;
import io.waybill.runtime.text.BadInput;
import java.util.Objects;
import org.apache.camel.spi.Registry;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The runnable jar's own OpenTelemetry, from the start of a command or a worker to its end. */
public final class Export implements AutoCloseable {
  private final @Nullable Otlp otlp;
  private final @Nullable Scope caller;

  private Export(@Nullable Otlp otlp, @Nullable Scope caller) {
    this.otlp = otlp;
    this.caller = caller;
  }

  /** Starts the SDK if the environment names a collector, unless a Java agent has its own. */
  public static Export open() {
    return new Export(start(), null);
  }

  /** The same for a command whose submits, on this thread, continue {@code TRACEPARENT}. */
  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  public static Export openToSubmit() {
    Otlp otlp = start();
    String parent = System.getenv("TRACEPARENT");
    if (parent == null) {
      return new Export(otlp, null);
    } else if (SpanSource.ofProcess() == null) {
      // Its spans are their parents, so the context still reaches a worker that does export.
      SpanSource.own = OpenTelemetry.noop();
    }
    SpanContext caller =
        W3c.stored(parent + " " + Objects.toString(System.getenv("TRACESTATE"), ""));
    return new Export(otlp, Span.wrap(caller).makeCurrent());
  }

  /** Offers the SDK, if it runs, to the user's beans and to camel-opentelemetry2. */
  public static void offerTo(Registry beans) {
    OpenTelemetry own = SpanSource.own;
    if (own != null) {
      beans.bind("openTelemetry", own);
      beans.bind("openTelemetryTracer", own.getTracer("camel"));
      beans.bind("openTelemetryPropagators", own.getPropagators());
    }
  }

  /** Sends the spans that are left. */
  @Override
  public void close() {
    SpanSource.own = null;
    if (caller != null) {
      caller.close();
    }
    if (otlp != null) {
      otlp.stop();
    }
  }

  private static @Nullable Otlp start() {
    if ((OtelSettings.get("otel.exporter.otlp.endpoint")
                + OtelSettings.get("otel.exporter.otlp.traces.endpoint"))
            .isEmpty()
        || OtelSettings.get("otel.sdk.disabled").equalsIgnoreCase("true")
        || OtelSettings.get("otel.traces.exporter").equals("none")
        || SpanSource.ofProcess() != null) {
      return null;
    }
    try {
      Otlp otlp = new Otlp();
      SpanSource.own = otlp.telemetry();
      return otlp;
    } catch (BadInput e) {
      // A cluster may set these for all of its programs, and that must keep no job from running.
      LoggerFactory.getLogger(Export.class).warn("Nothing is traced: {}", e.getMessage());
      return null;
    }
  }
}

package io.waybill.trace;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Scope;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Starts the spans of submits and attempts. With no OpenTelemetry to be found, each is {@link
 * JobSpan#NONE}.
 */
public final class Tracing {
  private final @Nullable CamelContext context;
  private volatile boolean lookedUp;
  private volatile @Nullable SpanSource found;

  private Tracing(@Nullable CamelContext context) {
    this.context = context;
  }

  /** With the context's own OpenTelemetry, if it has one by the time of the first span. */
  public static Tracing of(CamelContext context) {
    return new Tracing(context);
  }

  /** For a command that has no Camel context. */
  public static Tracing ofProcess() {
    return new Tracing(null);
  }

  /** A submit. Its parent is the thread's span, or else the one that the job's headers name. */
  public JobSpan send(String destination, @Nullable String headers) {
    SpanSource source = source();
    if (source == null) {
      return JobSpan.NONE;
    }
    SpanContext current = Span.current().getSpanContext();
    return JobSpan.message(
        source, "send", destination, current.isValid() ? current : W3c.inHeaders(headers));
  }

  /** An attempt. Its parent is the context stored with the job, or else the one in its headers. */
  public JobSpan process(String queue, @Nullable String stored, @Nullable String headers) {
    SpanSource source = source();
    if (source == null) {
      return JobSpan.NONE;
    }
    SpanContext parent = W3c.stored(stored);
    return JobSpan.message(
        source, "process", queue, parent.isValid() ? parent : W3c.inHeaders(headers));
  }

  /** For a step outside any job: a thread with no span takes the one that the exchange names. */
  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  public Scope enter(Exchange exchange) {
    return source() == null || Span.current().getSpanContext().isValid()
        ? Scope.noop()
        : Span.wrap(W3c.in(exchange.getMessage().getHeaders())).makeCurrent();
  }

  private @Nullable SpanSource source() {
    if (!lookedUp) {
      found = context == null ? null : SpanSource.in(context.getRegistry());
      lookedUp = true;
    }
    // Asked until there is one, since a host may set the global after Camel has started.
    SpanSource source = found;
    if (source == null && (source = SpanSource.ofProcess()) != null) {
      found = source;
    }
    return source;
  }
}

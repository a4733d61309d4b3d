package io.waybill.trace;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.CamelExecutionException;
import org.apache.camel.Exchange;
import org.apache.camel.RuntimeCamelException;
import org.jspecify.annotations.Nullable;

/** One span of a job's trace. It takes no exception's message, which may quote the job. */
public final class JobSpan implements AutoCloseable {
  /** Does nothing, and allocates nothing. */
  public static final JobSpan NONE = new JobSpan(null, Span.getInvalid(), false);

  private final @Nullable SpanSource source;
  private final Span span;
  private final boolean root;

  private JobSpan(@Nullable SpanSource source, Span span, boolean root) {
    this.source = source;
    this.span = span;
    this.root = root;
  }

  static JobSpan message(
      SpanSource source, String operation, String destination, SpanContext parent) {
    // A sampler sees only the attributes that a span starts with.
    return new JobSpan(
        source,
        source
            .tracer()
            .spanBuilder(operation + " " + destination)
            .setParent(Context.root().with(Span.wrap(parent)))
            .setSpanKind(operation.equals("send") ? SpanKind.PRODUCER : SpanKind.CONSUMER)
            .setAttribute("messaging.system", "rabbitmq")
            .setAttribute("messaging.operation.name", operation)
            .setAttribute("messaging.operation.type", operation)
            .setAttribute("messaging.destination.name", destination)
            .startSpan(),
        !parent.isValid());
  }

  /** A submit by a step of this attempt. */
  public JobSpan send(String destination) {
    return source == null ? NONE : message(source, "send", destination, step().getSpanContext());
  }

  /** A request by a step of this attempt. */
  public JobSpan call(String name) {
    return child(name, SpanKind.CLIENT);
  }

  /** Something that a step of this attempt does by itself. */
  public JobSpan inner(String name) {
    return child(name, SpanKind.INTERNAL);
  }

  /** Whether it has a context, sampled or not. */
  public boolean isOn() {
    return span.getSpanContext().isValid();
  }

  public boolean isRecording() {
    return span.isRecording();
  }

  /** Whether it began its trace. */
  public boolean isRoot() {
    return root;
  }

  /** Its context as the ledger keeps it. */
  public @Nullable String toStore() {
    return isOn() ? W3c.toStore(span) : null;
  }

  /** Its context for a request or a message. */
  public Map<String, String> headers() {
    return isOn() ? W3c.toSend(span) : Map.of();
  }

  /** Makes it the thread's span, with nothing left of whatever the thread did before. */
  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  public Scope enter() {
    return isOn() ? Context.root().with(span).makeCurrent() : Scope.noop();
  }

  /** The same for a step of this attempt, on whichever thread. */
  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  public Scope enterStep() {
    return isOn() ? step().makeCurrent() : Scope.noop();
  }

  /** camel-opentelemetry2 looks for a parent in the headers alone, and {@code http:} sends them. */
  public void handTo(Exchange exchange) {
    if (source != null && isOn()) {
      Span step = step();
      W3c.toSend(step).forEach(exchange.getMessage()::setHeader);
      source
          .propagator()
          .inject(
              Context.root().with(step),
              exchange,
              (unused, name, value) -> exchange.getMessage().setHeader(name, value));
    }
  }

  public JobSpan with(String name, @Nullable String value) {
    if (value != null && isRecording()) {
      span.setAttribute(name, value);
    }
    return this;
  }

  /** A negative count is an unknown one, and is left out. */
  public JobSpan with(String name, long count) {
    if (count >= 0 && isRecording()) {
      span.setAttribute(name, count);
    }
    return this;
  }

  public void with(String name, BigDecimal amount) {
    span.setAttribute(name, amount.doubleValue());
  }

  public void with(String name, List<String> values) {
    if (!values.isEmpty()) {
      span.setAttribute(AttributeKey.stringArrayKey(name), values);
    }
  }

  public void fail(String type) {
    with("error.type", type);
    span.setStatus(StatusCode.ERROR);
  }

  public void fail(Throwable thrown) {
    // Camel's own wrappers, and no class of the user's, whose getCause may throw.
    boolean wraps =
        thrown.getClass() == RuntimeCamelException.class
            || thrown.getClass() == CamelExecutionException.class;
    fail(
        (wraps ? Objects.requireNonNullElse(thrown.getCause(), thrown) : thrown)
            .getClass()
            .getName());
  }

  @Override
  public void close() {
    span.end();
  }

  private JobSpan child(String name, SpanKind kind) {
    return source == null
        ? NONE
        : new JobSpan(
            source,
            source
                .tracer()
                .spanBuilder(name)
                .setParent(Context.root().with(step()))
                .setSpanKind(kind)
                .startSpan(),
            false);
  }

  /** The thread of a parallel branch has no span, or one that another job left behind. */
  private Span step() {
    Span current = Span.current();
    return current.getSpanContext().getTraceId().equals(span.getSpanContext().getTraceId())
        ? current
        : span;
  }
}

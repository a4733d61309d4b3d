package io.waybill.trace;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.waybill.runtime.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes W3C trace context. A missing or malformed one reads as an invalid context. */
final class W3c {
  static final String PARENT = "traceparent";
  static final String STATE = "tracestate";

  private static final int LONGEST_STATE = 512;

  private static final TextMapGetter<Map<String, ?>> TEXTS =
      new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // A host's older release requires it.
        public Iterable<String> keys(Map<String, ?> headers) {
          return List.of(PARENT, STATE);
        }

        @Override
        public @Nullable String get(@Nullable Map<String, ?> headers, String name) {
          return headers != null
                  && headers.get(name) instanceof String text
                  && text.length() <= LONGEST_STATE
              ? text
              : null;
        }
      };

  private W3c() {}

  static SpanContext in(Map<String, ?> headers) {
    return Span.fromContext(
            W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, TEXTS))
        .getSpanContext();
  }

  /** In a job's headers, which are a JSON object. */
  static SpanContext inHeaders(@Nullable String json) {
    try {
      return json == null || !json.contains(PARENT)
          ? SpanContext.getInvalid()
          : in(Json.MAPPER.readerForMapOf(Object.class).<Map<String, Object>>readValue(json));
    } catch (JsonProcessingException unreadable) {
      return SpanContext.getInvalid();
    }
  }

  /** The ledger keeps the two values as one text, with a space between. */
  static SpanContext stored(@Nullable String text) {
    if (text == null) {
      return SpanContext.getInvalid();
    }
    String[] parts = text.split(" ", 2);
    return in(Map.of(PARENT, parts[0], STATE, parts.length == 2 ? parts[1] : ""));
  }

  static @Nullable String toStore(Span span) {
    Map<String, String> headers = headers(span);
    return headers.containsKey(STATE)
        ? headers.get(PARENT) + " " + headers.get(STATE)
        : headers.get(PARENT);
  }

  /** Nothing if {@code OTEL_PROPAGATORS} is set and leaves this format out. */
  static Map<String, String> toSend(Span span) {
    return isWanted() ? headers(span) : Map.of();
  }

  static boolean isWanted() {
    String chosen = OtelSettings.get("otel.propagators");
    return chosen.isEmpty() || chosen.contains("tracecontext");
  }

  /** Never baggage, which is the host's own business and no provider's. */
  private static Map<String, String> headers(Span span) {
    Map<String, String> headers = new HashMap<>();
    W3CTraceContextPropagator.getInstance()
        .inject(
            Context.root().with(span), headers, (unused, name, value) -> headers.put(name, value));
    return headers;
  }
}

package io.waybill.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.waybill.fuzz.Sample;
import io.waybill.fuzz.Target;
import java.util.List;

/** Trace context in a job's headers, for the fuzzer. */
public final class TraceTargets {
  public static final List<Target> ALL =
      List.of(
          Target.of(
              "trace-headers",
              Target.TYPED,
              TraceTargets::check,
              "{\"traceparent\":\"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01\",\"tracestate\":\"a=1, b@c=x y\",\"n\":1.5}"));

  private TraceTargets() {}

  private static void check(Sample sample) {
    SpanContext read = W3c.inHeaders(sample.text());
    SpanContext back = W3c.stored(W3c.toStore(Span.wrap(read)));
    assertThat(back.getTraceId()).isEqualTo(read.getTraceId());
    assertThat(back.getSpanId()).isEqualTo(read.getSpanId());
    assertThat(back.getTraceState().asMap()).isEqualTo(read.getTraceState().asMap());
  }
}

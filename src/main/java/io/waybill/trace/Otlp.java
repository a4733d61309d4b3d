package io.waybill.trace;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdkBuilder;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.waybill.runtime.text.BadInput;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SDK, set up by the standard's variables. No other class names it, and a library lacks it. */
final class Otlp {
  private static final Logger LOG = LoggerFactory.getLogger(Otlp.class);
  private static final String PROTOCOL = "http/protobuf";

  /**
   * They would repeat at length what is said here in a line. Held, since a forgotten logger loses
   * its level.
   */
  private static final List<java.util.logging.Logger> SILENCED =
      List.of(
          java.util.logging.Logger.getLogger("io.opentelemetry.exporter"),
          java.util.logging.Logger.getLogger(AutoConfiguredOpenTelemetrySdkBuilder.class.getName()),
          java.util.logging.Logger.getLogger("io.opentelemetry.sdk.trace.export"));

  private final AtomicBoolean failing = new AtomicBoolean();
  private final AtomicInteger unanswered = new AtomicInteger();
  private final OpenTelemetrySdk sdk;
  private Duration patience = Duration.ofSeconds(3);

  Otlp() {
    SILENCED.forEach(logger -> logger.setLevel(Level.OFF));
    try {
      sdk =
          AutoConfiguredOpenTelemetrySdk.builder()
              .setServiceClassLoader(Otlp.class.getClassLoader())
              .disableShutdownHook()
              .addPropertiesCustomizer(this::overrides)
              .addSpanExporterCustomizer((exporter, unused) -> new Watched(exporter))
              .build()
              .getOpenTelemetrySdk();
    } catch (BadInput e) {
      throw e;
    } catch (ConfigurationException | IllegalArgumentException e) {
      // The rest would quote the value, which may hold a key.
      String why = String.valueOf(e.getMessage()).replaceFirst("(?s)(=|: (?!otel\\.)).*", "");
      throw new BadInput("an OTEL_ variable cannot be used: " + why);
    }
  }

  OpenTelemetry telemetry() {
    return sdk;
  }

  void stop() {
    if (!sdk.shutdown().join(patience.toMillis(), TimeUnit.MILLISECONDS).isDone()
        || unanswered.get() > 0) {
      failed("no answer in time");
    }
  }

  private Map<String, String> overrides(ConfigProperties given) {
    String protocol =
        given.getString(
            "otel.exporter.otlp.traces.protocol",
            given.getString("otel.exporter.otlp.protocol", PROTOCOL));
    if (!protocol.equals(PROTOCOL) && !protocol.isBlank()) {
      throw new BadInput(
          "traces cannot be sent by "
              + protocol
              + "; set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and name the collector's HTTP port (usually 4318)");
    }
    patience = given.getDuration("otel.bsp.export.timeout", patience);
    Map<String, String> fixed = new HashMap<>();
    fixed.put("otel.exporter.otlp.traces.protocol", PROTOCOL);
    fixed.put("otel.traces.exporter", "otlp");
    fixed.put("otel.metrics.exporter", "none");
    fixed.put("otel.logs.exporter", "none");
    // A cluster may name others for all of its programs, and the jar has none of those.
    fixed.put("otel.propagators", W3c.isWanted() ? "tracecontext" : "none");
    if (given.getString("otel.service.name", "").isBlank()
        && !given.getMap("otel.resource.attributes").containsKey("service.name")) {
      fixed.put("otel.service.name", "waybill");
    }
    return fixed;
  }

  private void failed(String why) {
    if (!failing.getAndSet(true)) {
      LOG.warn("The collector takes no spans, so they are dropped; jobs go on: {}", why);
    }
  }

  /** Says once that the collector is away, and once that it is back. */
  private final class Watched implements SpanExporter {
    private final SpanExporter exporter;

    Watched(SpanExporter exporter) {
      this.exporter = exporter;
    }

    @Override
    public CompletableResultCode export(Collection<SpanData> spans) {
      CompletableResultCode result = exporter.export(spans);
      unanswered.incrementAndGet();
      return result.whenComplete(
          () -> {
            unanswered.decrementAndGet();
            if (!result.isSuccess()) {
              failed(why(result.getFailureThrowable()));
            } else if (failing.getAndSet(false)) {
              LOG.info("The collector takes spans again");
            }
          });
    }

    @Override
    public CompletableResultCode flush() {
      return exporter.flush();
    }

    @Override
    public CompletableResultCode shutdown() {
      return exporter.shutdown();
    }
  }

  private static String why(@Nullable Throwable failure) {
    return failure == null || failure.getCause() != null
        ? "it cannot be reached"
        : "it refuses them; check the endpoint's path and OTEL_EXPORTER_OTLP_HEADERS";
  }
}

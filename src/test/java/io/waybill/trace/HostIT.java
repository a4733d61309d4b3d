package io.waybill.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.AMQP;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.http.Http;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.ops.Operations;
import io.waybill.runtime.Progress;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import io.waybill.trace.Collector.Seen;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.opentelemetry2.OpenTelemetryTracer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host that has OpenTelemetry of its own. */
class HostIT {
  @RegisterExtension final Rig rig = new Rig();
  private Collector collector;
  private OpenTelemetrySdk sdk;

  @BeforeEach
  void startSdk() throws Exception {
    collector = rig.closeLater(new Collector());
    var exporter =
        OtlpHttpSpanExporter.builder().setEndpoint(collector.url() + "/v1/traces").build();
    sdk =
        rig.closeLater(
            OpenTelemetrySdk.builder()
                .setTracerProvider(
                    SdkTracerProvider.builder()
                        .addSpanProcessor(BatchSpanProcessor.builder(exporter).build())
                        .build())
                .setPropagators(
                    ContextPropagators.create(
                        TextMapPropagator.composite(
                            W3CTraceContextPropagator.getInstance(),
                            W3CBaggagePropagator.getInstance())))
                .build());
  }

  @Test
  void everyFrontsContextIsContinuedAndAJobWithNoneKeepsOneTrace() throws Exception {
    String notices = rig.anotherQueue();
    StubService service = rig.closeLater(new StubService());
    Set<String> tried = ConcurrentHashMap.newKeySet();
    rig.set("waybill.http.port", "0");
    Application worker =
        rig.start(
            routes -> {
              routes.getContext().getRegistry().bind("telemetry", sdk);
              routes
                  .from(rig.uri(""))
                  .process(
                      exchange -> {
                        if (tried.add(Rig.jobId(exchange))) {
                          throw new RetryLater(Duration.ZERO, "not yet");
                        }
                      })
                  .to("waybill-sleep:1ms")
                  .to("waybill-http:" + service.origin());
              routes.from("waybill:" + notices).setBody().constant("seen");
              routes.from("direct:publish").to("waybill-publish:waybill?routingKey=" + rig.queue);
            });
    Http http = Http.of(worker);
    String jobs = "/api/queues/" + rig.queue + "/jobs/";
    String sql = "select waybill.submit(?, ?, '1', traceparent => ?)";

    http.with("traceparent", parent("11"))
        .with("baggage", "user=ada")
        .put(jobs + "http", "1")
        .expect(201);
    http.with("traceparent", parent("99")).put(jobs + "http", "1").expect(200);
    http.with("traceparent", parent("22").replaceFirst("1$", "0"))
        .put(jobs + "unsampled", "1")
        .expect(201);
    rig.db.column(sql, rig.queue, "sql", parent("33"));
    assertThat(rig.db.column(sql, rig.queue, "sql", parent("99"))).containsExactly("f");
    rig.db.column(sql, rig.queue, "zeros", parent("00"));
    rig.db.column(sql, rig.queue, "none", null);
    publish("amqp", parent("44"));
    publish("malformed", 7);
    worker
        .context()
        .createProducerTemplate()
        .sendBodyAndHeaders(
            "direct:publish",
            "1",
            Map.of(WaybillHeaders.SUBMIT_ID, "route", "traceparent", parent("55")));
    rig.db.column("select waybill.submit(?, 'a', '1', 'g', ?)", rig.queue, notices);
    Rig.eventually(() -> assertThat(rig.count("done")).isEqualTo(10));
    worker.close();
    flush();

    Map<String, String> traces = new HashMap<>();
    for (String id : List.of("http", "sql", "amqp", "route", "zeros", "none", "malformed", "g/a")) {
      List<Seen> attempts = collector.attemptsOf(id);
      traces.put(id, attempts.get(0).trace());
      assertThat(attempts)
          .as(id)
          .extracting(span -> span.get("waybill.outcome"), Seen::failed, Seen::trace)
          .containsExactlyInAnyOrder(
              tuple("postponed", false, traces.get(id)),
              tuple("parked", false, traces.get(id)),
              tuple("done", false, traces.get(id)));
    }
    assertThat(traces)
        .containsEntry("http", "11".repeat(16))
        .containsEntry("sql", "33".repeat(16))
        .containsEntry("amqp", "44".repeat(16))
        .containsEntry("route", "55".repeat(16));
    assertThat(traces.values()).doesNotHaveDuplicates();
    assertThat(collector.attemptsOf("none")).filteredOn(span -> span.parent().isEmpty()).hasSize(1);
    assertThat(collector.named("process " + notices))
        .extracting(Seen::trace)
        .containsExactly(traces.get("g/a"));
    assertThat(collector.spans()).extracting(Seen::trace).doesNotContain("22".repeat(16));
    assertThat(service.seen())
        .allMatch(request -> request.header("baggage") == null)
        .filteredOn(request -> request.header("Waybill-Job-Id").equals("unsampled"))
        .singleElement()
        .matches(request -> request.header("traceparent").matches("00-2{32}-.{16}-00"));
    assertThat(GlobalOpenTelemetry.isSet()).isFalse();
  }

  @Test
  void largeSubmitThatBeginsATraceLeavesItsLaterJobsToBeginTheirOwn() throws Exception {
    rig.register("");
    Application host =
        rig.start(
            routes -> {
              routes.getContext().getRegistry().bind("telemetry", sdk);
              routes.from("direct:unused").to(rig.uri(""));
            });
    Iterator<Input> jobs =
        IntStream.range(0, 1003)
            .mapToObj(n -> new Input(new NewJob("j" + n, "1".getBytes(UTF_8)), "the test"))
            .iterator();

    Operations.of(host.node()).submit(rig.queue, jobs, "test", Progress.NONE);
    flush();

    Seen send = collector.named("send " + rig.queue).get(0);
    assertThat(send.get("messaging.batch.message_count")).isEqualTo("1003");
    assertThat(
            rig.db.column(
                "select count(*) || ' ' || coalesce(split_part(trace, '-', 2), 'none') from waybill.job group by trace"))
        .containsExactlyInAnyOrder("1000 " + send.trace(), "3 none");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void camelsSpansJoinTheJobsTraceAndWaybillsOwnRoutesMakeNone(boolean traceProcessors)
      throws Exception {
    String next = rig.anotherQueue();
    StubService service = rig.closeLater(new StubService());
    DefaultCamelContext context = rig.closeLater(new DefaultCamelContext());
    context.getPropertiesComponent().addInitialProperty("waybill.amqp.url", rig.wire.url());
    context.getPropertiesComponent().addInitialProperty("waybill.db.url", rig.db.url());
    context.getRegistry().bind("tracer", sdk.getTracer("host"));
    context.getRegistry().bind("propagators", sdk.getPropagators());
    OpenTelemetryTracer tracer = new OpenTelemetryTracer();
    tracer.setTraceProcessors(traceProcessors);
    tracer.setExcludePatterns("log:hidden");
    tracer.init(context);
    RouteBuilder.addRoutes(
        context,
        routes -> {
          routes.from("direct:in").to("log:hidden").to(rig.uri(""));
          routes
              .from(rig.uri("onCommit=direct:commit"))
              .split(routes.body())
              .parallelProcessing()
              .to("direct:branch")
              .to("waybill:" + next)
              .end()
              .to("waybill-sleep:1ms")
              .to("waybill-checkpoint:direct:costly");
          routes.from("direct:branch").to("waybill-http:" + service.origin() + "/private");
          routes.from("direct:costly").setBody().constant("paid");
          routes.from("direct:commit").setBody().constant("written");
          routes.from("waybill:" + next).setBody().constant("seen");
        });
    context.start();

    context.createProducerTemplate().sendBody("direct:in", List.of(1, 2));
    Rig.eventually(
        () -> {
          flush();
          assertThat(collector.spans())
              .filteredOn(span -> "done".equals(span.get("waybill.outcome")))
              .hasSize(3);
        });
    context.stop();
    flush();

    List<Seen> spans = collector.spans();
    assertThat(spans).extracting(collector::path).allMatch(path -> path.startsWith("in"));
    assertThat(spans).extracting(Seen::trace).containsOnly(spans.get(0).trace());
    String attempt = "in.* > send " + rig.queue + " > process " + rig.queue + " > ";
    Map.of(
            "waybill.* > branch.* > POST",
            2,
            "waybill.* > send " + next + " > process " + next + " > waybill",
            2,
            "waybill.* > costly",
            1,
            "commit",
            1)
        .forEach(
            (rest, count) ->
                assertThat(spans)
                    .extracting(collector::path)
                    .as(rest)
                    .filteredOn(path -> path.matches(attempt + rest))
                    .hasSize(count));
    assertThat(spans.toString())
        .doesNotContain("private", "log://hidden", "jdbc", "spring-rabbitmq");
  }

  private void flush() {
    sdk.getSdkTracerProvider().forceFlush().join(2, TimeUnit.MINUTES);
  }

  private void publish(String id, Object traceparent) throws Exception {
    rig.publish(
        new AMQP.BasicProperties.Builder()
            .messageId(id)
            .headers(Map.of("traceparent", traceparent))
            .build(),
        "1".getBytes(UTF_8));
  }

  private static String parent(String pair) {
    return "00-" + pair.repeat(16) + "-" + "cd".repeat(8) + "-01";
  }
}

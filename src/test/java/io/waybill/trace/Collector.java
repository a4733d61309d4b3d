package io.waybill.trace;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes OTLP over HTTP on loopback. */
final class Collector implements AutoCloseable {
  /** A span as it arrived, with its resource's attributes among its own. */
  record Seen(Span raw, Map<String, String> attributes) {
    String name() {
      return raw.getName();
    }

    String trace() {
      return hex(raw.getTraceId());
    }

    String id() {
      return hex(raw.getSpanId());
    }

    String parent() {
      return hex(raw.getParentSpanId());
    }

    String traceparent() {
      return "00-" + trace() + "-" + id() + "-01";
    }

    boolean failed() {
      return raw.getStatus().getCode() == Status.StatusCode.STATUS_CODE_ERROR;
    }

    String get(String name) {
      return attributes.get(name);
    }
  }

  final Set<String> paths = ConcurrentHashMap.newKeySet();
  private final List<Seen> spans = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  static {
    // As in StubService: whichever test starts a server first decides for all.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "5000");
  }

  Collector() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** In the order that they began. */
  List<Seen> spans() {
    return spans.stream()
        .sorted(Comparator.comparing(span -> span.raw().getStartTimeUnixNano()))
        .toList();
  }

  List<Seen> named(String name) {
    return spans().stream().filter(span -> span.name().equals(name)).toList();
  }

  List<Seen> attemptsOf(String id) {
    return spans().stream()
        .filter(
            span ->
                span.name().startsWith("process ") && id.equals(span.get("messaging.message.id")))
        .toList();
  }

  /** The names of the spans from the top of its trace down to this one. */
  String path(Seen span) {
    return spans.stream()
            .filter(above -> above.id().equals(span.parent()))
            .findFirst()
            .map(above -> path(above) + " > ")
            .orElse("")
        + span.name();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange http) throws IOException {
    try (http) {
      paths.add(http.getRequestURI().getPath());
      for (ResourceSpans all :
          ExportTraceServiceRequest.parseFrom(http.getRequestBody()).getResourceSpansList()) {
        all.getScopeSpansList().stream()
            .flatMap(scope -> scope.getSpansList().stream())
            .forEach(
                span ->
                    spans.add(
                        new Seen(
                            span,
                            texts(
                                all.getResource().getAttributesList(), span.getAttributesList()))));
      }
      http.sendResponseHeaders(200, -1);
    }
  }

  private static Map<String, String> texts(List<KeyValue> resource, List<KeyValue> own) {
    Map<String, String> texts = new TreeMap<>();
    Stream.concat(resource.stream(), own.stream())
        .forEach(each -> texts.put(each.getKey(), text(each.getValue())));
    return texts;
  }

  private static String text(AnyValue value) {
    return value.hasArrayValue()
        ? value.getArrayValue().getValuesList().stream()
            .map(Collector::text)
            .collect(Collectors.joining(",", "[", "]"))
        : String.valueOf(value.getAllFields().values().iterator().next());
  }

  private static String hex(ByteString bytes) {
    return HexFormat.of().formatHex(bytes.toByteArray());
  }
}

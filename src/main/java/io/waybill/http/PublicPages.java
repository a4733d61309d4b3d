package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import io.waybill.ops.health.Readiness;
import io.waybill.ops.health.Readiness.Check;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What needs no token: health, metrics, the OpenAPI document, and the console's own files. */
final class PublicPages implements Handler<RoutingContext> {
  private static final Pattern FILE = Pattern.compile("/(console/[a-z-]+|openapi)\\.(\\w+)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml",
          "json", "application/json");

  private record Health(String status, List<Check> checks) {}

  private final Readiness readiness;
  private final Metrics metrics;

  PublicPages(Readiness readiness, Metrics metrics) {
    this.readiness = readiness;
    this.metrics = metrics;
  }

  @Override
  public void handle(RoutingContext context) {
    String path = context.request().path();
    HttpMethod method = context.request().method();
    if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
      context.next();
      return;
    }
    switch (path) {
      case "/observe/health/live" -> health(List.of()).send(context);
      case "/observe/health/ready", "/observe/health" -> health(readiness.checks()).send(context);
      case "/observe/metrics" -> offEventLoop(context, this::scrape);
      default -> offEventLoop(context, () -> file(path.equals("/") ? "/console/index.html" : path));
    }
  }

  private static HttpReply health(List<Check> checks) {
    boolean up = checks.stream().allMatch(check -> check.message() == null);
    return HttpReply.json(up ? 200 : 503, new Health(up ? "UP" : "DOWN", checks));
  }

  private HttpReply scrape() {
    return HttpReply.of(
        200, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape().getBytes(UTF_8));
  }

  private static @Nullable HttpReply file(String path) throws IOException {
    Matcher name = FILE.matcher(path);
    String type = name.matches() ? TYPES.get(name.group(2)) : null;
    if (type == null) {
      return null;
    }
    try (InputStream file = PublicPages.class.getResourceAsStream(path.substring(1))) {
      return file == null ? null : HttpReply.of(200, type, file.readAllBytes());
    }
  }

  /** A null page leaves the request to the next handler. */
  private static void offEventLoop(RoutingContext context, Callable<@Nullable HttpReply> page) {
    context
        .vertx()
        .executeBlocking(page, /* ordered= */ false)
        .onFailure(failure -> Problem.of(failure).reply().send(context))
        .onSuccess(
            reply -> {
              if (reply == null) {
                context.next();
              } else {
                reply.send(context);
              }
            });
  }
}

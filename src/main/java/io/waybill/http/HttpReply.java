package io.waybill.http;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import io.waybill.runtime.text.Replies;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An answer, ready to send. If there is {@code more}, the body is only its first part. */
record HttpReply(int status, Map<String, String> headers, Buffer body, @Nullable More more) {
  /** Gives the next part of a long answer, or nothing at its end. */
  interface More {
    CompletableFuture<Optional<Buffer>> next();
  }

  private static final long LINGER_MILLIS = 5000;
  private static final Map<String, String> ALWAYS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
              + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'; trusted-types 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "no-referrer",
          "Cross-Origin-Opener-Policy",
          "same-origin",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  static HttpReply of(int status, String type, byte[] body) {
    return new HttpReply(status, Map.of("Content-Type", type), Buffer.buffer(body), null);
  }

  static HttpReply json(int status, Object value) {
    return of(status, "application/json", Replies.json(value));
  }

  static HttpReply ok(Object value) {
    return json(200, value);
  }

  HttpReply with(String header, String value) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(header, value);
    return new HttpReply(status, all, body, more);
  }

  /** Call it on the request's event loop. Completes once the body has left, or cannot. */
  Future<Void> send(RoutingContext context) {
    HttpServerResponse response = context.response();
    if (response.closed() || response.ended()) {
      return Future.succeededFuture();
    }
    response.setStatusCode(status).headers().addAll(ALWAYS).addAll(headers);
    Future<Void> sent = more == null ? response.end(body) : response.setChunked(true).write(body);
    discardRest(context);
    return sent;
  }

  /** Closing on a client that is still sending would take this reply from it. */
  private static void discardRest(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (!request.isEnded()) {
      long timer = context.vertx().setTimer(LINGER_MILLIS, id -> cut(request));
      request.handler(ignored -> {}).endHandler(end -> context.vertx().cancelTimer(timer));
      request.resume();
    }
  }

  /** Under HTTP/2, the connection's other requests go on. */
  static void cut(HttpServerRequest request) {
    if (request.streamId() < 0) {
      var unused = request.connection().close();
    } else {
      request.response().reset();
    }
  }
}

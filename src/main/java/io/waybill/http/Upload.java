package io.waybill.http;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.waybill.job.Limits;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** One request's body, read only after its token has been checked, and only up to a limit. */
final class Upload {
  private static final long MOST_MILLIS = 120_000;

  private final Semaphore room;
  private final Bytes bytes = new Bytes();
  private final CompletableFuture<Upload> read = new CompletableFuture<>();

  /** Spares the copy that {@code toByteArray} makes. */
  private static final class Bytes extends ByteArrayOutputStream {
    synchronized InputStream stream() {
      return new ByteArrayInputStream(buf, 0, count);
    }
  }

  /** {@code room} is the bytes that all requests together may hold. */
  Upload(Semaphore room) {
    this.room = room;
  }

  /** Each byte is copied a few times on its way to the ledger. */
  static Semaphore room() {
    long share = Math.min(4L * Limits.MAX_BYTES, Runtime.getRuntime().maxMemory() / 16);
    return new Semaphore((int) Math.max(Limits.MAX_BYTES * 3L / 2, share));
  }

  /** Call it on the event loop of the request, which has been paused. */
  CompletableFuture<Upload> read(Vertx vertx, HttpServerRequest request, int limit) {
    String length = request.getHeader("Content-Length");
    String encoding = request.getHeader("Content-Encoding");
    if (length != null && Long.parseLong(length) > limit) {
      throw tooLarge(limit);
    } else if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
      throw new Problem(415, "send the body as it is, with no Content-Encoding");
    } else if (request.isEnded()) {
      return CompletableFuture.completedFuture(this);
    }
    long timer =
        vertx.setTimer(MOST_MILLIS, id -> fail(new Problem(408, "the body took over two minutes")));
    request
        .handler(chunk -> add(chunk, limit))
        .exceptionHandler(cut -> fail(new Problem(400, "the body was cut short")))
        .endHandler(end -> read.complete(this));
    if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
      request.response().writeContinue();
    }
    request.resume();
    return read.whenComplete((whole, failure) -> vertx.cancelTimer(timer));
  }

  InputStream stream() {
    return bytes.stream();
  }

  byte[] bytes() {
    return bytes.toByteArray();
  }

  /** Call it once, when the request has its answer. */
  void release() {
    room.release(bytes.size());
  }

  private void add(Buffer chunk, int limit) {
    if (read.isDone()) {
      return;
    } else if (bytes.size() + chunk.length() > limit) {
      fail(tooLarge(limit));
    } else if (room.tryAcquire(chunk.length())) {
      bytes.writeBytes(chunk.getBytes());
    } else {
      fail(new Problem(503, "too many large bodies are arriving at once"));
    }
  }

  private void fail(Problem problem) {
    read.completeExceptionally(problem);
  }

  private static Problem tooLarge(int limit) {
    String size = limit >> 20 > 0 ? (limit >> 20) + " MiB" : (limit >> 10) + " KiB";
    return new Problem(413, "the body is larger than the limit of " + size);
  }
}

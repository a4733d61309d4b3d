package io.waybill.http;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * One request's body, read only after its token has been checked, when there is room, and up to a
 * limit. Any error ends it: Vert.x would log that and go on to the next chunk, leaving a hole.
 */
final class RequestBody {
  private static final long MOST_MILLIS = 120_000;

  /** More than the 100 streams of an HTTP/2 connection can leave unread, at 64 KiB each. */
  private static final int CONNECTION_WINDOW = 16 * 1024 * 1024;

  private final HttpServerRequest request;
  private final Context eventLoop;
  private final RequestMemory memory;
  private final CompletableFuture<RequestBody> read = new CompletableFuture<>();
  private byte[] bytes = new byte[0];
  private int size;

  RequestBody(HttpServerRequest request, Context eventLoop, RequestMemory memory) {
    this.request = request;
    this.eventLoop = eventLoop;
    this.memory = memory;
  }

  /** Call it on the event loop of the request, which has been paused. */
  CompletableFuture<RequestBody> read(int limit) {
    String header = request.getHeader("Content-Length");
    long length = header == null ? -1 : Long.parseLong(header);
    String encoding = request.getHeader("Content-Encoding");
    if (length > limit) {
      throw tooLarge(limit);
    } else if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
      throw new Problem(415, "send the body as it is, with no Content-Encoding");
    } else if (request.isEnded()) {
      end(length);
      return read;
    }
    Vertx vertx = eventLoop.owner();
    long timer =
        vertx.setTimer(MOST_MILLIS, id -> fail(new Problem(408, "the body took over two minutes")));
    // Otherwise a request that waits for room would stall the others on its connection.
    request.connection().setWindowSize(CONNECTION_WINDOW);
    request
        .handler(chunk -> step(() -> add(chunk, limit)))
        .exceptionHandler(cut -> fail(cut instanceof Error ? cut : cutShort()))
        .endHandler(end -> step(() -> end(length)));
    withRoomFor(
        length < 0 ? RequestMemory.SMALL_BYTES : length,
        () -> {
          bytes = new byte[(int) Math.max(0, length)];
          if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
            request.response().writeContinue();
          }
        });
    return read.whenComplete((whole, failure) -> vertx.cancelTimer(timer));
  }

  InputStream stream() {
    return new ByteArrayInputStream(bytes);
  }

  /** The body itself, not a copy. */
  byte[] bytes() {
    return bytes;
  }

  /** For a request that waits on after its body has been dealt with. */
  void discard() {
    bytes = new byte[0];
  }

  private void add(Buffer chunk, int limit) {
    int total = size + chunk.length();
    if (total > limit) {
      throw tooLarge(limit);
    } else if (total > bytes.length) {
      // A body with no Content-Length that proves not to be small may be of any size.
      if (bytes.length <= RequestMemory.SMALL_BYTES && total > RequestMemory.SMALL_BYTES) {
        withRoomFor(limit, () -> grow(chunk, limit));
      } else {
        grow(chunk, total > RequestMemory.SMALL_BYTES ? limit : RequestMemory.SMALL_BYTES);
      }
    } else {
      append(chunk);
    }
  }

  private void grow(Buffer chunk, int most) {
    bytes = Arrays.copyOf(bytes, Math.min(most, 2 * (size + chunk.length())));
    append(chunk);
  }

  private void append(Buffer chunk) {
    chunk.getBytes(bytes, size);
    size += chunk.length();
  }

  private void end(long announced) {
    if (announced >= 0 && size != announced) {
      throw cutShort();
    }
    bytes = size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    read.complete(this);
  }

  private void withRoomFor(long length, Runnable first) {
    request.pause();
    Runnable goOn =
        () -> {
          first.run();
          request.resume();
        };
    var unused =
        memory
            .await(length)
            .thenRun(() -> eventLoop.runOnContext(none -> step(goOn)))
            .whenComplete(
                (none, failure) -> {
                  if (failure != null) {
                    fail(failure);
                  }
                });
  }

  private void step(Runnable step) {
    try {
      if (!read.isDone()) {
        step.run();
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void fail(Throwable failure) {
    read.completeExceptionally(failure);
  }

  private static Problem cutShort() {
    return new Problem(400, "the body was cut short");
  }

  private static Problem tooLarge(int limit) {
    String size = limit >> 20 > 0 ? (limit >> 20) + " MiB" : (limit >> 10) + " KiB";
    return new Problem(413, "the body is larger than the limit of " + size);
  }
}

package io.waybill.http;

import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Semaphore;

/** Bounds the memory in large replies that their clients have yet to take. */
final class Outbox {
  private static final int SMALL_BYTES = 64 * 1024;
  private static final int ROOM_BYTES = 64 * 1024 * 1024;
  private static final long MOST_MILLIS = 120_000;

  private final Semaphore room = new Semaphore(ROOM_BYTES);

  /** Call it on the request's event loop. */
  void send(Reply reply, RoutingContext context) {
    int bytes = Math.min(ROOM_BYTES, reply.body().length());
    if (bytes <= SMALL_BYTES) {
      reply.send(context);
    } else if (room.tryAcquire(bytes)) {
      long timer =
          context.vertx().setTimer(MOST_MILLIS, id -> context.request().connection().close());
      reply
          .send(context)
          .onComplete(
              sent -> {
                context.vertx().cancelTimer(timer);
                room.release(bytes);
              });
    } else {
      new Problem(503, "too many large replies are on their way at once").reply().send(context);
    }
  }
}

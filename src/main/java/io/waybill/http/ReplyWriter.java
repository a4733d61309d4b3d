package io.waybill.http;

import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;

/** Counts a large reply against the {@link Room} until its client has taken it. */
final class ReplyWriter {
  private static final long MOST_MILLIS = 120_000;

  private ReplyWriter() {}

  /** Call it on the request's event loop. Completes once the reply has left, or cannot. */
  static Future<Void> send(Reply reply, Room room, RoutingContext context) {
    int bytes = reply.body().length();
    if (bytes <= Room.SMALL_BYTES) {
      room.release();
      return reply.send(context);
    } else if (!room.keep(bytes)) {
      room.release();
      return Room.full().reply().send(context);
    }
    long timer =
        context.vertx().setTimer(MOST_MILLIS, id -> context.request().connection().close());
    return reply.send(context).onComplete(sent -> context.vertx().cancelTimer(timer));
  }
}

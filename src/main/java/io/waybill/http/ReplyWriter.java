package io.waybill.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.ext.web.RoutingContext;

/** Counts a large reply against the {@link RequestMemory} until its client has taken it. */
final class ReplyWriter {
  private static final long MOST_MILLIS = 120_000;

  private ReplyWriter() {}

  /** Call it on the request's event loop. Completes once the reply has left, or cannot. */
  static Future<Void> send(HttpReply reply, RequestMemory memory, RoutingContext context) {
    int bytes = reply.body().length();
    HttpReply.More more = reply.more();
    if (more != null) {
      return rest(inTime(reply.send(context), context), more, context)
          // With no last chunk, the client knows that it has not got everything.
          .onFailure(failure -> HttpReply.cut(context.request()));
    } else if (bytes <= RequestMemory.SMALL_BYTES) {
      memory.release();
      return reply.send(context);
    } else if (!memory.keep(bytes)) {
      memory.release();
      return RequestMemory.full().reply().send(context);
    }
    return inTime(reply.send(context), context);
  }

  /** Each part is read only when the last has left. */
  private static Future<Void> rest(
      Future<Void> written, HttpReply.More more, RoutingContext context) {
    Promise<Void> ended = Promise.promise();
    goOn(written, more, context, ended);
    return ended.future();
  }

  private static void goOn(
      Future<Void> written, HttpReply.More more, RoutingContext context, Promise<Void> ended) {
    Context eventLoop = context.vertx().getOrCreateContext();
    written
        .compose(left -> Future.fromCompletionStage(more.next(), eventLoop))
        .onSuccess(
            part ->
                part.ifPresentOrElse(
                    bytes ->
                        goOn(
                            inTime(context.response().write(bytes), context), more, context, ended),
                    () -> context.response().end().onComplete(ended)))
        .onFailure(ended::fail);
  }

  private static Future<Void> inTime(Future<Void> sent, RoutingContext context) {
    long timer =
        context.vertx().setTimer(MOST_MILLIS, id -> context.request().connection().close());
    return sent.onComplete(done -> context.vertx().cancelTimer(timer));
  }
}

package io.waybill.call.model;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A reply's body, which stays in its socket until it is asked for. The JDK's own stream would do,
 * but on Java 17 it ignores the interrupt of a job's timeout.
 */
final class ReplyBytes implements HttpResponse.BodySubscriber<ReplyBytes>, AutoCloseable {
  private record Part(@Nullable List<ByteBuffer> buffers, @Nullable Throwable failure) {}

  private final BlockingQueue<Part> parts = new LinkedBlockingQueue<>();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private boolean complete;

  /** The next few kilobytes, or null at the end. */
  @Nullable List<ByteBuffer> next() throws IOException, InterruptedException {
    var unused = subscription.thenAccept(open -> open.request(1));
    Part part = parts.take();
    if (part.failure() != null) {
      throw new IOException(part.failure());
    }
    complete = part.buffers() == null;
    return part.buffers();
  }

  /** Closes the connection, unless the whole body was read. */
  @Override
  public void close() {
    if (!complete) {
      var unused = subscription.thenAccept(Flow.Subscription::cancel);
    }
  }

  @Override
  public CompletionStage<ReplyBytes> getBody() {
    return CompletableFuture.completedFuture(this);
  }

  @Override
  public void onSubscribe(Flow.Subscription open) {
    subscription.complete(open);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    parts.add(new Part(buffers, null));
  }

  @Override
  public void onError(Throwable failure) {
    parts.add(new Part(null, failure));
  }

  @Override
  public void onComplete() {
    parts.add(new Part(null, null));
  }
}

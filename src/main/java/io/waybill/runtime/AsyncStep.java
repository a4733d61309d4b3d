package io.waybill.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.support.AsyncProcessorSupport;

/** A route's step that holds no thread while it waits. It completes once, whatever is thrown. */
public class AsyncStep extends AsyncProcessorSupport {
  /** What an exchange does when it reaches the step. */
  public interface Start {
    CompletableFuture<?> start(Exchange exchange);
  }

  private final Start step;

  public AsyncStep(Start step) {
    this.step = step;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    CompletableFuture<?> finished;
    try {
      finished = step.start(exchange);
    } catch (RuntimeException | Error e) {
      finished = CompletableFuture.failedFuture(e);
    }
    var unused =
        finished.whenComplete(
            (result, failure) -> {
              if (failure != null) {
                exchange.setException(
                    failure instanceof CompletionException ? failure.getCause() : failure);
              }
              callback.done(false);
            });
    return false;
  }
}

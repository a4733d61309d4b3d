package io.waybill.attempt;

import io.waybill.api.RetryLater;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.camel.Exchange;
import org.apache.camel.support.SynchronizationAdapter;

/**
 * The steps of one attempt that have sent its job back to wait. A split or a multicast with an
 * aggregation strategy of its own drops its branches' exceptions, and the job would then be done
 * without those branches, only because a worker stopped or a model was paused.
 */
final class DroppedRetries {
  private static final class Step extends SynchronizationAdapter {
    final Exchange exchange;
    final RetryLater thrown;
    private volatile boolean endedWithIt;

    Step(Exchange exchange, RetryLater thrown) {
      this.exchange = exchange;
      this.thrown = thrown;
    }

    /** A host that pools exchanges has wiped the branch's by the time that the route ends. */
    @Override
    public void onDone(Exchange ended) {
      endedWithIt = wasNotCaught();
    }

    boolean wasNotCaught() {
      return endedWithIt || thrown.equals(exchange.getException(RetryLater.class));
    }
  }

  private final Queue<Step> steps = new ConcurrentLinkedQueue<>();

  void note(Exchange exchange, RetryLater thrown) {
    Step step = new Step(exchange, thrown);
    steps.add(step);
    exchange.getExchangeExtension().addOnCompletion(step);
  }

  /** For a route that has ended in success. One that has caught such a wait may go on. */
  void throwIfDropped(Exchange own) {
    Throwable caught = own.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class);
    List<Throwable> seen = caught == null ? List.of() : Texts.causes(caught);
    if (steps.stream().map(step -> step.thrown).noneMatch(seen::contains)) {
      for (Step step : steps) {
        if (step.wasNotCaught()) {
          throw step.thrown;
        }
      }
    }
  }
}

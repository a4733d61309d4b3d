package io.waybill.attempt;

import io.waybill.api.RetryLater;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.camel.Exchange;

/**
 * The steps of one attempt that have sent its job back to wait. A split or a multicast with an
 * aggregation strategy of its own drops its branches' exceptions, and the job would then be done
 * without those branches, only because a worker stopped or a model was paused.
 */
final class SentBack {
  private record Step(Exchange exchange, RetryLater thrown) {}

  private final Queue<Step> steps = new ConcurrentLinkedQueue<>();

  void note(Exchange exchange, RetryLater thrown) {
    steps.add(new Step(exchange, thrown));
  }

  /** For a route that has ended in success. One that has caught such a wait may go on. */
  void throwIfDropped(Exchange own) {
    Throwable caught = own.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class);
    List<Throwable> seen = caught == null ? List.of() : Texts.causes(caught);
    if (steps.stream().map(Step::thrown).noneMatch(seen::contains)) {
      for (Step step : steps) {
        if (step.thrown().equals(step.exchange().getException(RetryLater.class))) {
          throw step.thrown();
        }
      }
    }
  }
}

package io.waybill.camel;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.StepTry;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.processor.errorhandler.RedeliveryErrorHandler;
import org.apache.camel.support.processor.DelegateAsyncProcessor;

/**
 * Stands just inside an error handler that redelivers, and tells a job's {@link StepTry}s apart.
 */
final class Redeliveries extends DelegateAsyncProcessor {
  private static final String FAILED = "CamelWaybillFailedTry";

  private record Failed(Redeliveries at, StepTry attempted, int redeliveries) {}

  private Redeliveries(Processor step) {
    super(step);
  }

  static void install(CamelContext context, RedeliveryErrorHandler handler) throws Exception {
    if (handler.getOutput() != null && handler.determineIfRedeliveryIsEnabled()) {
      handler.changeOutput(new Redeliveries(handler.getOutput()));
      if (!(handler.getOutput() instanceof Redeliveries)) {
        throw new HookFailed(context, "see the redeliveries of a step");
      }
    }
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    if (!Attempt.runs(exchange)) {
      return super.process(exchange, callback);
    }
    // A loop that went on after a failure comes here again too, but with no higher count.
    if (exchange.removeProperty(FAILED) instanceof Failed failed
        && equals(failed.at())
        && redeliveries(exchange) > failed.redeliveries()) {
      failed.attempted().undo();
    }
    StepTry current = StepTry.begin(exchange);
    return super.process(
        exchange,
        sync -> {
          current.end(exchange);
          if (exchange.isFailed()) {
            exchange.setProperty(FAILED, new Failed(this, current, redeliveries(exchange)));
          }
          callback.done(sync);
        });
  }

  private static int redeliveries(Exchange exchange) {
    return exchange.getIn().getHeader(Exchange.REDELIVERY_COUNTER, 0, int.class);
  }
}

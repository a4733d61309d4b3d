package io.waybill.camel;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.NamedSteps;
import io.waybill.attempt.SendBackScope;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.model.FinallyDefinition;
import org.apache.camel.model.LoadBalanceDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/**
 * Stands around every step, so that none starts for a job that has been sent back, and none ends as
 * if it had not been. A {@code doCatch} can still clear the exception, but its steps do not run. It
 * also tells {@link NamedSteps} of each step that has an id of its own.
 */
final class StepGuards implements InterceptStrategy {
  private volatile boolean anyStarted;

  private StepGuards() {}

  static StepGuards install(RouteDefinition route) {
    route.getInterceptStrategies().removeIf(StepGuards.class::isInstance);
    StepGuards guards = new StepGuards();
    route.addInterceptStrategy(guards);
    return guards;
  }

  /** Camel starts a guard only if it has put that in its step's place. */
  void check(CamelContext context) {
    if (!anyStarted) {
      throw new HookFailed(context, "stop the steps of a job that is sent back");
    }
  }

  @Override
  public Processor wrapProcessorInInterceptors(
      CamelContext context, NamedNode definition, Processor target, @Nullable Processor inner) {
    return new Guard(target, definition);
  }

  private final class Guard extends DelegateAsyncProcessor {
    private final boolean inFinally;
    private final boolean isBalanced;
    private final @Nullable String id;

    Guard(Processor target, NamedNode definition) {
      super(target);
      inFinally =
          definition instanceof ProcessorDefinition<?> step
              && ProcessorDefinitionHelper.findFirstParentOfType(
                      FinallyDefinition.class, step, true)
                  != null;
      id =
          definition instanceof ProcessorDefinition<?> step && step.hasCustomIdAssigned()
              ? step.getId()
              : null;
      isBalanced = definition.getParent() instanceof LoadBalanceDefinition;
    }

    @Override
    protected void doStart() throws Exception {
      anyStarted = true;
      super.doStart();
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      SendBackScope scope = SendBackScope.of(exchange);
      if (scope == null) {
        return super.process(exchange, callback);
      } else if (inFinally) {
        // It tidies up, perhaps in another route, so it runs whatever came before it.
        exchange.setProperty(SendBackScope.PROPERTY, scope.inner());
      } else if (SendBackScope.stops(exchange)) {
        if (isBalanced) {
          // A failover could go round for ever. The balancer's own guard puts the exception back.
          exchange.setException(null);
        }
        callback.done(true);
        return true;
      }
      String outer = id == null ? null : NamedSteps.current(exchange);
      if (id != null) {
        exchange.setProperty(NamedSteps.CURRENT, id);
      }
      return super.process(
          exchange,
          sync -> {
            if (id != null) {
              exchange.setProperty(NamedSteps.CURRENT, outer);
              if (exchange.getException() != null
                  && exchange.getProperty(Attempt.PROPERTY) instanceof Attempt attempt) {
                attempt.steps().threw(id, exchange.getException());
              }
            }
            SendBackScope.stops(exchange);
            if (inFinally) {
              exchange.setProperty(SendBackScope.PROPERTY, scope);
            }
            callback.done(sync);
          });
    }
  }
}

package io.waybill.camel;

import io.waybill.attempt.Attempt;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.camel.AggregationStrategy;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Navigate;
import org.apache.camel.Processor;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.processor.MulticastProcessor;
import org.apache.camel.processor.RecipientList;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.support.AsyncProcessorConverterHelper;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/**
 * Makes a job's {@code split}, {@code multicast} or {@code recipientList} fail when a branch does.
 * Camel leaves that to a user's aggregation strategy, and most never look: the job would be done
 * with a branch's input in place of its answer.
 */
final class BranchFailures implements InterceptStrategy {
  private BranchFailures() {}

  static void install(RouteDefinition route) {
    boolean branches =
        Stream.of(SplitDefinition.class, MulticastDefinition.class, RecipientListDefinition.class)
            .anyMatch(
                kind ->
                    !ProcessorDefinitionHelper.filterTypeInOutputs(route.getOutputs(), kind)
                        .isEmpty());
    if (branches
        && route.getInterceptStrategies().stream().noneMatch(BranchFailures.class::isInstance)) {
      route.addInterceptStrategy(new BranchFailures());
    }
  }

  @Override
  public Processor wrapProcessorInInterceptors(
      CamelContext context, NamedNode definition, Processor target, @Nullable Processor inner) {
    Processor made = inner == null ? target : inner;
    if (definition instanceof RecipientListDefinition) {
      RecipientList step = recipientList(context, made);
      step.setAggregationStrategy(
          new KeepingFailure(step.getAggregationStrategy(), !step.isParallelProcessing()));
    } else if (definition instanceof SplitDefinition || definition instanceof MulticastDefinition) {
      if (!(made instanceof MulticastProcessor step) || !takesCarriedStrategy(context, step)) {
        throw new HookFailed(context, "see the failed branches of " + definition.getShortName());
      } else if (KeepingFailure.mayDrop(step.getAggregationStrategy())) {
        return new Branching(target, step);
      }
    }
    // Camel warns of an interceptor that gives back a plain processor, even its own.
    return AsyncProcessorConverterHelper.convert(target);
  }

  private static RecipientList recipientList(CamelContext context, Processor made) {
    if (made instanceof Navigate<?> parts && parts.hasNext()) {
      for (Object part : parts.next()) {
        if (part instanceof RecipientList step) {
          return step;
        }
      }
    }
    throw new HookFailed(context, "see the failed branches of recipientList");
  }

  private static boolean takesCarriedStrategy(CamelContext context, MulticastProcessor step) {
    AggregationStrategy carried = (sofar, branch) -> branch;
    Exchange exchange = new DefaultExchange(context);
    exchange.setProperty(Exchange.AGGREGATION_STRATEGY, Map.of(step, carried));
    try {
      Method choose =
          MulticastProcessor.class.getDeclaredMethod("getAggregationStrategy", Exchange.class);
      choose.setAccessible(true);
      return carried.equals(choose.invoke(step, exchange));
    } catch (ReflectiveOperationException gone) {
      return false;
    }
  }

  /** Such a step's strategy is final, but it prefers one that the exchange carries. */
  private static final class Branching extends DelegateAsyncProcessor {
    private final MulticastProcessor step;
    private final AggregationStrategy keeping;

    Branching(Processor target, MulticastProcessor step) {
      super(target);
      this.step = step;
      this.keeping =
          new KeepingFailure(step.getAggregationStrategy(), !step.isParallelProcessing());
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      if (!Attempt.runs(exchange)) {
        return super.process(exchange, callback);
      }
      Object outer = exchange.getProperty(Exchange.AGGREGATION_STRATEGY);
      Map<Object, Object> strategies =
          new ConcurrentHashMap<>(outer instanceof Map<?, ?> map ? map : Map.of());
      strategies.put(step, keeping);
      exchange.setProperty(Exchange.AGGREGATION_STRATEGY, strategies);
      return super.process(
          exchange,
          sync -> {
            // Camel has taken the entry out, and a recursive split's outer run still needs it.
            exchange.setProperty(Exchange.AGGREGATION_STRATEGY, outer);
            callback.done(sync);
          });
    }
  }
}

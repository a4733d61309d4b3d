package io.waybill.attempt.parking;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
import org.apache.camel.Channel;
import org.apache.camel.Exchange;
import org.apache.camel.Navigate;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.processor.Pipeline;
import org.apache.camel.spi.IdAware;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.apache.camel.support.service.ServiceHelper;

/**
 * Stands just inside a route's own wrapper, and sends a job that has waited to the steps after its
 * wait. Those are the route's very processors, so its error handlers, policies and tracing all
 * hold.
 */
public final class Continuations extends DelegateAsyncProcessor {
  private static final String AFTER = "CamelWaybillGoesOnAfter";

  private final Map<String, AsyncProcessor> afterNode = new HashMap<>();

  private Continuations(CamelContext context, Processor steps, List<WaitingStep> waiting) {
    super(steps);
    for (WaitingStep step : waiting) {
      // A step under a precondition that does not hold was never made.
      following(steps, step.nodeId())
          .ifPresent(
              rest -> {
                // Never stopped, since that would stop the steps that it shares with the route.
                Pipeline pipeline = new Pipeline(context, rest);
                ServiceHelper.startService(pipeline);
                afterNode.put(step.nodeId(), pipeline);
              });
    }
  }

  /** Makes the route able to go on after its waiting steps, and gives those that it really has. */
  public static List<WaitingStep> install(CamelContext context, Route route) {
    List<WaitingStep> waiting =
        route.getRoute() instanceof RouteDefinition definition
            ? WaitingStep.in(context, definition)
            : List.of();
    if (waiting.isEmpty()) {
      return waiting;
    }
    DelegateAsyncProcessor wrapper = (DelegateAsyncProcessor) route.getProcessor();
    Continuations installed =
        wrapper.getProcessor() instanceof Continuations earlier
            ? earlier
            : new Continuations(context, wrapper.getProcessor(), waiting);
    wrapper.setProcessor(installed);
    return waiting.stream().filter(step -> installed.afterNode.containsKey(step.nodeId())).toList();
  }

  /** Has {@code exchange} skip everything up to and including {@code step}. */
  public static void goOnAfter(WaitingStep step, Exchange exchange) {
    exchange.setProperty(AFTER, step.nodeId());
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    AsyncProcessor rest = afterNode.get(exchange.removeProperty(AFTER));
    return rest == null ? super.process(exchange, callback) : rest.process(exchange, callback);
  }

  /**
   * What follows the node within {@code processor}, if the node is there. No predicate is asked
   * again.
   */
  private static Optional<List<Processor>> following(Object processor, String nodeId) {
    if (processor instanceof Channel channel) {
      return following(channel.getNextProcessor(), nodeId);
    } else if (processor instanceof IdAware node
        && nodeId.equals(node.getId())
        && !(processor instanceof Pipeline)) {
      return Optional.of(new ArrayList<>());
    }
    List<?> inside =
        processor instanceof Navigate<?> parent && parent.hasNext() ? parent.next() : List.of();
    for (int i = 0; i < inside.size(); i++) {
      Optional<List<Processor>> rest = following(inside.get(i), nodeId);
      if (rest.isPresent()) {
        if (processor instanceof Pipeline) {
          inside.subList(i + 1, inside.size()).forEach(next -> rest.get().add((Processor) next));
        }
        return rest;
      }
    }
    return Optional.empty();
  }
}

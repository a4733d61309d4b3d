package io.waybill.attempt.checkpoint;

import static org.apache.camel.model.ProcessorDefinitionHelper.filterTypeInOutputs;

import io.waybill.attempt.Addresses;
import io.waybill.runtime.text.BadInput;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.model.AggregateDefinition;
import org.apache.camel.model.CircuitBreakerDefinition;
import org.apache.camel.model.DynamicRouterDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.ResequenceDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutingSlipDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.jspecify.annotations.Nullable;

/** Refuses a costly step where it cannot stand, as far as the definitions of routes show it. */
public final class CostlySteps {
  private static final Pattern COSTLY =
      Pattern.compile("(?s)waybill-(model|http|checkpoint|function):.*");

  /** These hand an exchange to another thread, and their sender goes on. */
  private static final Pattern QUEUE = Pattern.compile("(?s)(seda|disruptor|disruptor-vm):.*");

  /** An address that could turn out to be a costly step, or a route that holds one. */
  private static final Pattern COMPUTED =
      Pattern.compile("(?s)([^:]*|(direct|seda|disruptor|disruptor-vm):.*)\\$(simple)?\\{.*");

  /**
   * An address that a route leads to.
   *
   * @param behind what lets the route go on without waiting for it, if anything does
   */
  private record Reached(String address, @Nullable String behind) {}

  private final CamelContext context;
  private final Set<Reached> seen = new HashSet<>();
  private final List<Reached> reached = new ArrayList<>();

  private CostlySteps(CamelContext context) {
    this.context = context;
  }

  /** The route is repeated through an outage, and a call would be paid each time. */
  public static void refuseInCommit(CamelContext context, String onCommit) {
    CostlySteps walk = new CostlySteps(context);
    walk.reach(onCommit, null);
    for (Reached each : walk.reached) {
      if (COSTLY.matcher(each.address()).matches()) {
        throw new BadInput(
            "onCommit=%s leads to %s, which would be paid again whenever the commit is repeated; move that step to the main route"
                .formatted(onCommit, Addresses.shown(each.address())));
      }
    }
  }

  /** The job would be done, and its calls ended, before such a step had run. */
  public static void refuseUnawaited(CamelContext context, RouteDefinition route) {
    CostlySteps own = new CostlySteps(context);
    own.refuseUnawaited(route);
    if (context.isStarted() && leadsToRoute(own.input(route))) {
      // A job's route that is running already may tap this one.
      for (RouteDefinition other : own.routes()) {
        if (own.isJobs(other)) {
          new CostlySteps(context).refuseUnawaited(other);
        }
      }
    }
  }

  private void refuseUnawaited(RouteDefinition route) {
    walk(route, route.getOutputs(), queue(input(route)));
    for (Reached each : reached) {
      if (each.behind() == null) {
        continue;
      }
      if (COSTLY.matcher(each.address()).matches()) {
        throw new BadInput(
            "%s stands behind %s, so its job would not wait for the call; use to or multicast, or submit a job for it with waybill:QUEUE"
                .formatted(Addresses.shown(each.address()), each.behind()));
      } else if (isJobs(route) && COMPUTED.matcher(each.address()).matches()) {
        throw new BadInput(
            "a computed address stands behind %s in a job's route, and the job would not wait if it were a costly step; write out its scheme, and the whole name of a direct: route"
                .formatted(each.behind()));
      }
    }
  }

  private void walk(
      RouteDefinition route, List<ProcessorDefinition<?>> steps, @Nullable String outer) {
    for (ProcessorDefinition<?> step : filterTypeInOutputs(steps, ProcessorDefinition.class)) {
      boolean leavesBehind = outer == null && isUnawaited(step);
      String behind = leavesBehind ? step.getShortName() : outer;
      for (String uri : targets(step)) {
        reach(Addresses.resolved(context, route, uri.strip()), behind);
      }
      if (leavesBehind) {
        walk(route, step.getOutputs(), behind);
      } else if (step instanceof CircuitBreakerDefinition breaker
          && breaker.getOnFallback() != null) {
        // Camel does not count these among the outputs.
        walk(route, breaker.getOnFallback().getOutputs(), behind);
      }
    }
  }

  private void reach(String uri, @Nullable String outer) {
    String address = Addresses.plain(uri);
    Reached next = new Reached(address, outer == null ? queue(address) : outer);
    if (!seen.add(next)) {
      return;
    }
    reached.add(next);
    if (address.startsWith("waybill-checkpoint:")) {
      reach(address.substring(address.indexOf(':') + 1), outer);
    } else if (leadsToRoute(address)) {
      for (RouteDefinition route : routes()) {
        if (input(route).equals(address)) {
          walk(route, route.getOutputs(), next.behind());
        }
      }
    }
  }

  private static boolean isUnawaited(ProcessorDefinition<?> step) {
    return step instanceof WireTapDefinition
        || step instanceof AggregateDefinition
        || step instanceof ResequenceDefinition
        || (step instanceof OnCompletionDefinition end
            && Boolean.parseBoolean(end.getParallelProcessing()));
  }

  private static List<String> targets(ProcessorDefinition<?> step) {
    if (step instanceof SendDefinition<?> to) {
      return List.of(String.valueOf(to.getEndpointUri()));
    } else if (step instanceof ToDynamicDefinition to) {
      return List.of(
          to.getEndpointProducerBuilder() == null
              ? String.valueOf(to.getUri())
              : to.getEndpointProducerBuilder().getRawUri());
    } else if (step instanceof EnrichDefinition
        || step instanceof RecipientListDefinition
        || step instanceof RoutingSlipDefinition
        || step instanceof DynamicRouterDefinition) {
      ExpressionDefinition list = ((ExpressionNode) step).getExpression();
      boolean isText =
          list != null
              && list.getExpression() != null
              && Set.of("constant", "simple").contains(list.getLanguage());
      return List.of((isText ? list.getExpression() : "${}").split(",", -1));
    }
    return List.of();
  }

  private List<RouteDefinition> routes() {
    return List.copyOf(((ModelCamelContext) context).getRouteDefinitions());
  }

  private boolean isJobs(RouteDefinition route) {
    return input(route).startsWith("waybill:");
  }

  private String input(RouteDefinition route) {
    return Addresses.plain(Addresses.resolved(context, route, route.getEndpointUrl()));
  }

  private static boolean leadsToRoute(String address) {
    return address.startsWith("direct:") || queue(address) != null;
  }

  private static @Nullable String queue(String address) {
    return QUEUE.matcher(address).matches() ? address.substring(0, address.indexOf(':') + 1) : null;
  }
}

package io.waybill.attempt;

import static org.apache.camel.model.ProcessorDefinitionHelper.filterTypeInOutputs;

import io.waybill.runtime.text.BadInput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Route;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;

/** What an {@code onCommit} route sends to, as far as the definitions of routes show it. */
public final class CommitSteps {
  private CommitSteps() {}

  /** The route is repeated through an outage, and a call would be paid each time. */
  public static void refuseCalls(CamelContext context, String onCommit) {
    Set<String> seen = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(List.of(name(onCommit)));
    while (!next.isEmpty()) {
      String endpoint = next.pop();
      if (endpoint.matches("(?s)waybill-(model|http|checkpoint):.*")) {
        throw new BadInput(
            "onCommit=%s leads to %s, which would be paid again whenever the commit is repeated; move that step to the main route"
                .formatted(onCommit, endpoint.replaceFirst("(?s)(://[^/]*).*", "$1")));
      } else if (endpoint.startsWith("direct:") && seen.add(endpoint)) {
        context.getRoutes().stream()
            .filter(route -> name(route.getEndpoint().getEndpointUri()).equals(endpoint))
            .flatMap(CommitSteps::targets)
            .map(CommitSteps::name)
            .forEach(next::add);
      }
    }
  }

  private static Stream<String> targets(Route route) {
    return route.getRoute() instanceof RouteDefinition definition
        ? filterTypeInOutputs(definition.getOutputs(), ProcessorDefinition.class).stream()
            .flatMap(CommitSteps::target)
        : Stream.empty();
  }

  private static Stream<String> target(ProcessorDefinition<?> step) {
    if (step instanceof SendDefinition<?> to) {
      return Stream.ofNullable(to.getEndpointUri());
    } else if (step instanceof ToDynamicDefinition to) {
      return Stream.ofNullable(to.getUri());
    }
    return step instanceof EnrichDefinition enrich
        ? Stream.ofNullable(enrich.getExpression().getExpression())
        : Stream.empty();
  }

  private static String name(String uri) {
    return uri.replaceFirst("^([\\w-]+)://", "$1:").replaceFirst("(?s)\\?.*", "");
  }
}

package io.waybill.runtime;

import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.ShutdownRoute;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RouteTemplateDefinition;
import org.apache.camel.model.errorhandler.NoErrorHandlerDefinition;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;

/** Adds Waybill's own routes to a context that is initialised or running. */
public final class BundleRoutes {

  private static final String CONFIGURATION = "waybill-bundle";
  private static final String TEMPLATE = "waybill-worker";
  private static final String TEMPLATE_FILE = "/io/waybill/routes/waybill-worker.yaml";

  /** A route in the Java DSL. */
  public interface Definition {
    RouteDefinition define(RouteBuilder builder);
  }

  private BundleRoutes() {}

  public static void add(CamelContext context, String id, Definition definition) throws Exception {
    if (isAbsent(context, id)) {
      RouteBuilder.addRoutes(context, builder -> isolate(definition.define(builder).routeId(id)));
    }
    start(context, id);
  }

  public static void addWorker(CamelContext context, String queue, int prefetch) throws Exception {
    String id = workerId(queue);
    if (isAbsent(context, id)) {
      template(context);
      context.addRouteFromTemplate(id, TEMPLATE, Map.of("queue", queue, "prefetch", prefetch));
    }
    start(context, id);
  }

  /** Whether {@code node} is one of these routes, or a step of one. */
  public static boolean owns(NamedNode node) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(node);
    return route != null && CONFIGURATION.equals(route.getRouteConfigurationId());
  }

  public static String workerId(String queue) {
    return TEMPLATE + "-" + queue;
  }

  /** The worker template, loaded into the context if it is not there yet. */
  public static RouteTemplateDefinition template(CamelContext context) throws Exception {
    ModelCamelContext model = (ModelCamelContext) context;
    if (model.getRouteTemplateDefinition(TEMPLATE) == null) {
      loadTemplate(context);
      isolate(model.getRouteTemplateDefinition(TEMPLATE).getRoute());
    }
    return model.getRouteTemplateDefinition(TEMPLATE);
  }

  /** For a context that starts again: its routes would still lead to connections now closed. */
  public static void removeAll(CamelContext context) throws Exception {
    ModelCamelContext model = (ModelCamelContext) context;
    model.removeRouteDefinitions(
        model.getRouteDefinitions().stream()
            .filter(route -> CONFIGURATION.equals(route.getRouteConfigurationId()))
            .toList());
  }

  private static void loadTemplate(CamelContext context) throws Exception {
    try (InputStream yaml = BundleRoutes.class.getResourceAsStream(TEMPLATE_FILE)) {
      byte[] bytes = Objects.requireNonNull(yaml, TEMPLATE_FILE).readAllBytes();
      PluginHelper.getRoutesLoader(context)
          .loadRoutes(ResourceHelper.fromBytes(TEMPLATE + ".yaml", bytes));
    }
  }

  private static void isolate(RouteDefinition route) {
    // A host's global error handler or onException would retry, or swallow, a step between the
    // commit and the ack.
    route.setErrorHandlerFactory(new NoErrorHandlerDefinition());
    route.setRouteConfigurationId(CONFIGURATION);
    // Without this a stop closes the channel before the running jobs' acks.
    route.setShutdownRoute(ShutdownRoute.Defer.name());
    route.setStreamCache("false");
    route.setMessageHistory("false");
  }

  private static boolean isAbsent(CamelContext context, String id) {
    return ((ModelCamelContext) context).getRouteDefinition(id) == null;
  }

  /** A running context starts a route as it is added; a starting one is past looking for more. */
  private static void start(CamelContext context, String id) throws Exception {
    ModelCamelContext model = (ModelCamelContext) context;
    if (context.getRoute(id) == null) {
      model.startRouteDefinitions(List.of(model.getRouteDefinition(id)));
    }
    // Such a host starts its own routes by name, and knows nothing of these.
    if (!context.isAutoStartup()
        && context.isStarted()
        && context.getRouteController().getRouteStatus(id).isStopped()) {
      context.getRouteController().startRoute(id);
    }
  }
}

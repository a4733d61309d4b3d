package io.waybill.dispatch;

import io.waybill.runtime.BundleRoutes;
import java.util.function.Consumer;
import org.apache.camel.AsyncProducer;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ServiceStatus;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** One of Waybill's own {@code direct:} routes, and the way into it. */
final class DirectRoute {
  private final CamelContext context;
  private final String id;
  private volatile @Nullable AsyncProducer entry;

  DirectRoute(CamelContext context, String id) {
    this.context = context;
    this.id = id;
  }

  /** Adds the route, unless the context has it. */
  void add(Consumer<RouteDefinition> steps) throws Exception {
    BundleRoutes.add(
        context,
        id,
        builder -> {
          RouteDefinition route = builder.from("direct:" + id);
          steps.accept(route);
          return route;
        });
    if (entry == null) {
      AsyncProducer producer =
          context.getEndpoint("direct:" + id + "?block=false").createAsyncProducer();
      ServiceHelper.startService(producer);
      entry = producer;
    }
  }

  boolean isRunning() {
    return entry != null
        && context.getRouteController().getRouteStatus(id) == ServiceStatus.Started;
  }

  /** {@code done} gets the exchange's failure, or null. */
  void send(Exchange exchange, Consumer<@Nullable Exception> done) {
    AsyncProducer producer = entry;
    if (producer == null) {
      done.accept(new IllegalStateException("the route " + id + " is not running"));
    } else {
      if (context.isStarting()) {
        // A host's start-up listener may publish before Camel has started any route's input.
        ServiceHelper.startService(context.getRoute(id).getConsumer());
      }
      producer.process(exchange, sync -> done.accept(exchange.getException()));
    }
  }
}

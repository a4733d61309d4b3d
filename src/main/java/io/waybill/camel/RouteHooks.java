package io.waybill.camel;

import io.waybill.attempt.body.BodyConverter;
import io.waybill.attempt.body.TypedBean;
import io.waybill.attempt.checkpoint.CostlySteps;
import io.waybill.attempt.checkpoint.OuterVariables;
import io.waybill.runtime.BundleRoutes;
import io.waybill.runtime.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import org.apache.camel.CamelContext;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.Route;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.processor.errorhandler.RedeliveryErrorHandler;
import org.apache.camel.spi.ModelReifierFactory;
import org.jspecify.annotations.Nullable;

/**
 * Sees each route and error handler as Camel makes it. That means all of a context's, since a job
 * can reach any route through {@code direct:}.
 */
public final class RouteHooks implements InvocationHandler {
  private static final String SEEN = "waybill.hooked";

  private final CamelContext context;
  private final ModelReifierFactory camel;

  private RouteHooks(CamelContext context, ModelReifierFactory camel) {
    this.context = context;
    this.camel = camel;
  }

  public static void install(CamelContext context) {
    ModelCamelContext model = (ModelCamelContext) context;
    ModelReifierFactory factory = model.getModelReifierFactory();
    if (!Proxies.isHandledBy(factory, RouteHooks.class)) {
      model.setModelReifierFactory(
          Proxies.of(ModelReifierFactory.class, new RouteHooks(context, factory)));
    }
  }

  /** Fails unless the hooks hold on a job's route, whose steps Camel has started. */
  public static void check(Route route) {
    if (!(route.getProperties().get(SEEN) instanceof StepGuards guards)) {
      throw new HookFailed(route.getCamelContext(), "see routes as they are made");
    }
    guards.check(route.getCamelContext());
    FailureLog.check(route.getEndpoint());
    if (!OuterVariables.areNoticed(route.getCamelContext())) {
      throw new HookFailed(route.getCamelContext(), "notice that a variable is read");
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("createRoute") && arguments[1] instanceof RouteDefinition route) {
      return create(route);
    }
    Object made = Proxies.forward(camel, method, arguments);
    if (made instanceof RedeliveryErrorHandler handler) {
      Redeliveries.install(context, handler);
      if (handler.getLogger() != null) {
        FailureLog.filter(handler.getLogger());
      }
    }
    return made;
  }

  private Route create(RouteDefinition route) {
    BodyConverter.install(context);
    TypedBean.install(context, route);
    if (BundleRoutes.owns(route)) {
      return reify(route);
    }
    CostlySteps.refuseUnawaited(context, route);
    BranchFailures.install(route);
    StepGuards guards = StepGuards.install(route);
    Route made = reify(route);
    made.getProperties().put(SEEN, guards);
    return made;
  }

  private Route reify(RouteDefinition route) {
    // With no line, Camel's error would give this class as the route's source.
    route.getInput().setLineNumber(Math.max(route.getInput().getLineNumber(), 0));
    try {
      return camel.createRoute(context, route);
    } catch (FailedToCreateRouteException e) {
      String why = MissingArtifact.explain(e, "add that to your POM").orElseThrow(() -> e);
      var named =
          new FailedToCreateRouteException(
              e.getRouteId(), e.getLocation(), route.getInput().toString(), why);
      named.initCause(e.getCause());
      throw named;
    }
  }
}

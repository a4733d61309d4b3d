package io.waybill.worker;

import io.waybill.camel.RouteHooks;
import io.waybill.runtime.BundleRoutes;
import org.apache.camel.CamelContext;
import org.apache.camel.Component;
import org.apache.camel.VetoCamelContextStartException;
import org.apache.camel.support.LifecycleStrategySupport;
import org.jspecify.annotations.Nullable;

/** Ties Waybill to the life of a host's context. It does nothing in one that never uses Waybill. */
final class ContextHooks extends LifecycleStrategySupport {
  private static final String COMPONENT = "waybill";

  /** A stop forgets the context's components, and with them a data source that the host set. */
  private @Nullable WaybillComponent beforeStop;

  private ContextHooks() {}

  static void install(CamelContext context) {
    LedgerDataSources.install(context);
    if (context.getLifecycleStrategies().stream().noneMatch(ContextHooks.class::isInstance)) {
      context.addLifecycleStrategy(new ContextHooks());
    }
  }

  @Override
  public void onContextInitializing(CamelContext context) throws VetoCamelContextStartException {
    // Again, because a host can replace the registry after the context is built.
    LedgerDataSources.install(context);
    // No earlier, since a plain context loads its plug-ins while it is still being constructed.
    RouteHooks.install(context);
    WaybillComponent earlier = beforeStop;
    if (earlier != null) {
      if (context.hasComponent(COMPONENT) == null) {
        context.addComponent(COMPONENT, earlier);
      }
      try {
        BundleRoutes.removeAll(context);
      } catch (Exception e) {
        throw veto(context, e);
      }
    }
  }

  @Override
  public void onComponentAdd(String name, Component component) {
    if (SqlSteps.isSql(name) && isSetUp(component.getCamelContext())) {
      SqlSteps.giveDefault(component);
    }
  }

  /** Every user's route exists by now and none has started. A route added later would not run. */
  @Override
  public void onContextInitialized(CamelContext context) throws VetoCamelContextStartException {
    try {
      // No route can be added during the start, when a host's code may already publish.
      if (isSetUp(context)) {
        Node.of(context);
      }
      addRoutes(context);
    } catch (Exception e) {
      throw veto(context, e);
    }
  }

  /** For an endpoint that was first used during the start. */
  @Override
  public void onContextStarted(CamelContext context) {
    try {
      addRoutes(context);
    } catch (Exception e) {
      throw new IllegalStateException("Waybill's routes failed: " + e.getMessage(), e);
    }
  }

  @Override
  public void onContextStopping(CamelContext context) {
    WaybillComponent.existing(context)
        .ifPresent(
            component -> {
              beforeStop = component;
              // Here, because Camel's shutdown timeout starts next and would cut attempts short.
              component.drain();
            });
  }

  private static boolean isSetUp(CamelContext context) {
    return WaybillComponent.find(context).map(WaybillComponent::getAmqpUrl).isPresent()
        || NodeSettings.namesBroker(context);
  }

  private static void addRoutes(CamelContext context) throws Exception {
    Node node = Node.existing(context).orElse(null);
    if (node != null) {
      node.addRoutes();
    }
  }

  private static VetoCamelContextStartException veto(CamelContext context, Exception cause) {
    return new VetoCamelContextStartException("Waybill's routes failed", cause, context, true);
  }
}

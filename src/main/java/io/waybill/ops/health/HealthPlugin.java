package io.waybill.ops.health;

import org.apache.camel.CamelContext;
import org.apache.camel.health.HealthCheckRegistry;
import org.apache.camel.spi.ContextServicePlugin;
import org.apache.camel.support.LifecycleStrategySupport;

/** Registers Waybill's health checks in a host that has camel-health. */
public final class HealthPlugin implements ContextServicePlugin {
  @Override
  public void load(CamelContext context) {
    HealthChecks checks = new HealthChecks(context);
    context.addLifecycleStrategy(
        new LifecycleStrategySupport() {
          /** Not earlier, when a host can still replace the registry. */
          @Override
          public void onContextInitialized(CamelContext initialized) {
            checks.open();
            HealthCheckRegistry registry = HealthCheckRegistry.get(context);
            if (registry != null) {
              registry.register(checks);
            }
          }

          @Override
          public void onContextStopping(CamelContext stopping) {
            checks.close();
          }
        });
  }
}

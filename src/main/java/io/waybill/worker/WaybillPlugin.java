package io.waybill.worker;

import org.apache.camel.CamelContext;
import org.apache.camel.spi.ContextServicePlugin;

/**
 * Makes {@code jdbc:waybill} resolve in a route that is defined before any {@code waybill:} one.
 */
public final class WaybillPlugin implements ContextServicePlugin {
  @Override
  public void load(CamelContext context) {
    ContextHooks.install(context);
  }
}

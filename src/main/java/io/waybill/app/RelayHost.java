package io.waybill.app;

import io.waybill.worker.Node;
import org.apache.camel.CamelContext;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.impl.DefaultCamelContext;

/** A context with only the relay and publish routes, for a command that dispatches jobs. */
public final class RelayHost implements AutoCloseable {
  private static final int STOP_SECONDS = 2;

  private final CamelContext context = new DefaultCamelContext();

  public RelayHost(Settings settings) {
    context.getPropertiesComponent().setInitialProperties(settings.properties());
    context.addComponent("waybill", Application.component(settings));
    context.getShutdownStrategy().setTimeout(STOP_SECONDS);
    Node node = node();
    node.ledger();
    context.start();
    try {
      node.addRoutesIfRunning();
    } catch (Exception e) {
      context.stop();
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  CamelContext context() {
    return context;
  }

  public Node node() {
    return Node.of(context);
  }

  @Override
  public void close() {
    context.stop();
  }
}

package io.waybill.trace;

import io.waybill.runtime.BundleRoutes;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.CamelTracingService;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.support.PluginHelper;

/** Keeps a host's camel-opentelemetry2 out of what Waybill traces itself, or wants untraced. */
public final class CamelTracer {
  /**
   * Waybill's own routes would each start a trace, with their SQL in it. The URI of a call may hold
   * a prompt or a secret. Camel splits patterns at commas, and takes one with "://" for a URI.
   */
  private static final String LEFT_OUT =
      "(spring-rabbitmq:..waybill(.dlx|)[^\\w.-].*(acknowledgeMode=MANUAL|confirm=disabled)"
          + "|jdbc:..waybill-ledger|direct:..waybill-(relay|publish|worker-)|waybill-(model|http):).*";

  private static final String OPTION = "excludePatterns";

  private CamelTracer() {}

  /** To be called before Waybill's routes are made. */
  public static synchronized void restrain(CamelContext context) throws Exception {
    CamelTracingService tracer = context.hasService(CamelTracingService.class);
    if (tracer == null) {
      return;
    }
    // By name, since the tracer's classes are the host's and not Waybill's.
    var beans = PluginHelper.getBeanIntrospection(context);
    Object hosts = beans.getOrElseProperty(tracer, OPTION, null, false);
    if (!String.valueOf(hosts).contains(LEFT_OUT)) {
      beans.setProperty(context, tracer, OPTION, hosts == null ? LEFT_OUT : hosts + "," + LEFT_OUT);
    }
    context
        .getCamelContextExtension()
        .getInterceptStrategies()
        .replaceAll(
            each ->
                each.getClass().getName().startsWith("org.apache.camel.telemetry.")
                    ? outsideOwnRoutes(each)
                    : each);
  }

  /** For {@code traceProcessors}, whose patterns cannot name a route. */
  private static InterceptStrategy outsideOwnRoutes(InterceptStrategy tracing) {
    return (context, step, target, next) ->
        BundleRoutes.owns(step)
            ? target
            : tracing.wrapProcessorInInterceptors(context, step, target, next);
  }
}

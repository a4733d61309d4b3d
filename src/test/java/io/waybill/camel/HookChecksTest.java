package io.waybill.camel;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.Proxies;
import io.waybill.testkit.WaybillTestSupport;
import java.util.List;
import java.util.function.Supplier;
import org.apache.camel.AggregationStrategy;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultModelReifierFactory;
import org.apache.camel.processor.MulticastProcessor;
import org.apache.camel.processor.errorhandler.DefaultErrorHandler;
import org.apache.camel.processor.errorhandler.RedeliveryPolicy;
import org.apache.camel.spi.CamelLogger;
import org.apache.camel.spi.InternalProcessorFactory;
import org.apache.camel.spi.ProcessorFactory;
import org.apache.camel.support.PluginHelper;
import org.junit.jupiter.api.Test;

/** Each test makes Camel behave as another version might, and the start must fail. */
class HookChecksTest extends WaybillTestSupport {
  private static final Processor OPAQUE = exchange -> {};

  @Test
  void routeThatWasMadePastTheHooks() {
    context.setModelReifierFactory(new DefaultModelReifierFactory());

    assertRefused("see routes as they are made", r -> r.from("waybill:work").log("x"));
  }

  @Test
  void stepsThatIgnoreInterceptors() {
    InternalProcessorFactory camel = PluginHelper.getInternalProcessorFactory(context);
    replace(
        InternalProcessorFactory.class,
        Proxies.of(
            InternalProcessorFactory.class,
            (proxy, method, arguments) ->
                method.getName().equals("createWrapProcessor")
                    ? arguments[1]
                    : Proxies.forward(camel, method, arguments)));

    assertRefused("stop the steps", r -> r.from("waybill:work").log("x"));
  }

  @Test
  void splitOfAnotherKind() {
    make("split", () -> OPAQUE);

    assertRefused("branches of split", r -> r.from("waybill:work").split(r.body()).log("x"));
  }

  @Test
  void multicastThatIgnoresTheStrategyOnItsExchange() {
    make(
        "multicast",
        () ->
            new MulticastProcessor(context, null, List.of()) {
              @Override
              protected AggregationStrategy getAggregationStrategy(Exchange exchange) {
                return getAggregationStrategy();
              }
            });

    assertRefused("branches of multicast", r -> r.from("waybill:work").multicast().log("x"));
  }

  @Test
  void recipientListOfAnotherKind() {
    make("recipientList", () -> OPAQUE);

    assertRefused("of recipientList", r -> r.from("waybill:work").recipientList(r.body()));
  }

  @Test
  void waitingStepThatCannotBeFoundAmongTheProcessors() {
    make("filter", () -> OPAQUE);

    assertRefused(
        "steps after a waiting step",
        r -> r.from("waybill:work").filter(r.body().isNull()).to("waybill-sleep:1s"));
  }

  @Test
  void errorHandlerThatKeepsItsOwnOutput() {
    DefaultErrorHandler handler =
        new DefaultErrorHandler(
            context,
            OPAQUE,
            new CamelLogger(),
            null,
            new RedeliveryPolicy().maximumRedeliveries(1),
            null,
            null,
            null,
            null) {
          @Override
          public void changeOutput(Processor output) {}
        };

    assertThatThrownBy(() -> Redeliveries.install(context, handler)).isInstanceOf(HookFailed.class);
  }

  @Test
  void messageHistoryThatDoesNotNameTheQueue() {
    assertThatThrownBy(() -> FailureLog.check(context.getEndpoint("direct:work")))
        .isInstanceOf(HookFailed.class);
  }

  private void make(String step, Supplier<Processor> processor) {
    ProcessorFactory camel = PluginHelper.getProcessorFactory(context);
    replace(
        ProcessorFactory.class,
        Proxies.of(
            ProcessorFactory.class,
            (proxy, method, arguments) ->
                method.getName().equals("createProcessor")
                        && arguments[1] instanceof NamedNode node
                        && node.getShortName().equals(step)
                    ? processor.get()
                    : Proxies.forward(camel, method, arguments)));
  }

  private <T> void replace(Class<T> type, T plugin) {
    context.getCamelContextExtension().addContextPlugin(type, plugin);
  }

  private void assertRefused(String what, LambdaRouteBuilder routes) {
    assertThatThrownBy(() -> RouteBuilder.addRoutes(context, routes))
        .hasStackTraceContaining(HookFailed.class.getName())
        .hasStackTraceContaining(what);
  }
}

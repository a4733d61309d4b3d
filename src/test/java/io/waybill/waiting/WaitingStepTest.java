package io.waybill.waiting;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.worker.WaybillComponent;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.saga.InMemorySagaService;
import org.apache.camel.spi.TransactedPolicy;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WaitingStepTest {
  private static final String WAIT = "waybill-await:a";

  static Stream<Arguments> misplaced() {
    return Stream.of(
        refused(
            "inside split",
            in -> in.from("waybill:q").split(in.body()).filter(in.body().isNotNull()).to(WAIT)),
        refused("inside loop", in -> in.from("waybill:q").loop(2).to(WAIT)),
        refused("inside doTry", in -> in.from("waybill:q").doTry().to(WAIT).doFinally().log("x")),
        refused("inside multicast", in -> in.from("waybill:q").multicast().to(WAIT)),
        refused(
            "inside onException",
            in -> in.from("waybill:q").onException(Exception.class).to(WAIT).end().log("x")),
        refused(
            "with onCompletion", in -> in.from("waybill:q").onCompletion().log("x").end().to(WAIT)),
        refused("only in a route that starts with", in -> in.from("direct:commit").to(WAIT)),
        refused("takes no variableSend", in -> in.from("waybill:q").toV(WAIT, null, "answer")),
        refused("with inputType", in -> in.from("waybill:q").inputType(String.class).to(WAIT)),
        refused(
            "inside split",
            in ->
                PluginHelper.getRoutesLoader(in.getContext())
                    .loadRoutes(
                        ResourceHelper.fromString(
                            "a.yaml",
                            "- from: {uri: 'waybill:q', steps: [split: {simple: x, steps: [to: 'waybill-sleep:1s']}]}"))),
        refused(
            "inside idempotentConsumer",
            in ->
                in.from("waybill:q")
                    .idempotentConsumer(in.body(), new MemoryIdempotentRepository())
                    .to(WAIT)),
        refused("inside saga", in -> wrapped(in, "saga: {}")),
        refused("inside transacted", in -> wrapped(in, "transacted: {ref: around}")),
        refused(
            "inside policy",
            in -> wrapped(in, "policy: {ref: around, steps: [to: '" + WAIT + "b']}")),
        refused(
            "the variable route:total",
            in ->
                in.from("waybill:q")
                    .setVariable("route:total", in.body())
                    .to(WAIT)
                    .setBody(in.simple("${variable.route:total}"))),
        refused(
            "the variable global:total",
            in ->
                in.from("waybill:q")
                    .toV("log:a", null, "global:total")
                    .to(WAIT)
                    .filter(in.variable("global:total").isNotNull())
                    .log("x")),
        refused("stands twice", in -> in.from("waybill:q").to(WAIT).to(WAIT + "?timeout=1d")),
        refused("write fail or continue", in -> in.from("waybill:q").to(WAIT + "?onTimeout=skip")),
        refused("has no option timeOutt", in -> in.from("waybill:q").to(WAIT + "?timeOutt=1d")),
        refused("write a duration", in -> in.from("waybill:q").to("waybill-sleep:5")));
  }

  @ParameterizedTest
  @MethodSource("misplaced")
  void stepThatNoJobCouldGoOnFromFailsTheStart(String why, LambdaRouteBuilder routes)
      throws Exception {
    try (CamelContext context = new DefaultCamelContext()) {
      WaybillComponent component = new WaybillComponent();
      component.setAmqpUrl("amqp://127.0.0.1:1");
      component.setDbUrl("postgresql://127.0.0.1:1/none");
      context.addComponent("waybill", component);
      RouteBuilder.addRoutes(context, routes);

      assertThatThrownBy(context::start).rootCause().hasMessageContaining(why);
    }
  }

  /** In YAML such a step stands beside the steps that Camel then moves into it. */
  private static void wrapped(RouteBuilder in, String step) throws Exception {
    in.getContext().addService(new InMemorySagaService());
    in.getContext()
        .getRegistry()
        .bind(
            "around",
            new TransactedPolicy() {
              @Override
              public void beforeWrap(Route route, NamedNode definition) {}

              @Override
              public Processor wrap(Route route, Processor steps) {
                return steps;
              }
            });
    PluginHelper.getRoutesLoader(in.getContext())
        .loadRoutes(
            ResourceHelper.fromString(
                "a.yaml",
                "- from: {uri: 'waybill:q', steps: [%s, to: '%s']}".formatted(step, WAIT)));
  }

  private static Arguments refused(String why, LambdaRouteBuilder routes) {
    return Arguments.of(why, routes);
  }
}

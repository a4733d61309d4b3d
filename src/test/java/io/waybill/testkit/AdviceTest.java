package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.AdviceWith;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.Test;

/** Camel's own ways to cut a route off from its services work in the kit. */
class AdviceTest extends WaybillTestSupport {
  @Override
  public String isMockEndpointsAndSkip() {
    return "direct:service";
  }

  @Override
  protected RoutesBuilder createRouteBuilder() {
    return new RouteBuilder() {
      @Override
      public void configure() {
        from("waybill:work").routeId("work").to("direct:service");
        from("direct:service").throwException(new IllegalStateException("the real service"));
      }
    };
  }

  @Test
  void endpointCanBeMockedAndARouteAdvised() throws Exception {
    assertThat(queue("work").deliver("a", "1").result()).isEqualTo(1);

    AdviceWith.adviceWith(context, "work", route -> route.weaveAddLast().setBody().constant(2));
    assertThat(queue("work").deliver("b", "1").result()).isEqualTo(2);
  }
}

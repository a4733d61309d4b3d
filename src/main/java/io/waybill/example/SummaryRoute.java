package io.waybill.example;

import org.apache.camel.builder.RouteBuilder;

/**
 * The first route of {@code routes/summaries.camel.yaml} in Java. Run it with {@code waybill run
 * --class io.waybill.example.SummaryRoute}.
 */
public final class SummaryRoute extends RouteBuilder {
  @Override
  public void configure() {
    from("waybill:summaries?concurrency=8").routeId("summaries").bean(Summariser.class);
  }
}

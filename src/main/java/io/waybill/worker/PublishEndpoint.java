package io.waybill.worker;

import io.waybill.runtime.text.BadInput;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;

/** Publishes to a RabbitMQ exchange, and fails unless the broker confirms and routes it. */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-publish",
    title = "Waybill Publish",
    syntax = "waybill-publish:exchange",
    producerOnly = true,
    category = Category.MESSAGING)
public final class PublishEndpoint extends DefaultEndpoint {
  @UriPath(description = "An existing exchange, or default for the default one.")
  @Metadata(required = true)
  private final String exchange;

  @UriParam(description = "The routing key.")
  private String routingKey = "";

  PublishEndpoint(String uri, PublishComponent component, String exchange) {
    super(uri, component);
    this.exchange = exchange;
    // Now, so that the publish route is added with the others, and a missing URL fails the start.
    Node.of(component.getCamelContext());
  }

  @Override
  public Producer createProducer() {
    return new PublishProducer(this, Node.of(getCamelContext()));
  }

  @Override
  public Consumer createConsumer(Processor processor) {
    throw new BadInput("waybill-publish: only sends; to run jobs, use from(\"waybill:QUEUE\")");
  }

  public String getExchange() {
    return exchange;
  }

  public String getRoutingKey() {
    return routingKey;
  }

  public void setRoutingKey(String routingKey) {
    this.routingKey = routingKey;
  }
}

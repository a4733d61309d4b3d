package io.waybill.call.service;

import io.waybill.call.wire.HttpUrl;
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

/** Posts the body as JSON to a service in any language, and gives back its reply. */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-http",
    title = "Waybill HTTP",
    syntax = "waybill-http:url",
    producerOnly = true,
    lenientProperties = true,
    category = Category.HTTP)
public final class ServiceEndpoint extends DefaultEndpoint {
  @UriPath(description = "The service's URL. Any other option is part of its query.")
  @Metadata(required = true)
  private final String url;

  @UriParam(description = "Whether a job's later attempts reuse the reply.", defaultValue = "true")
  private boolean checkpoint = true;

  private final Service service;
  private final HttpUrl parsed;

  ServiceEndpoint(String uri, ServiceComponent component, Service service, HttpUrl parsed) {
    super(uri, component);
    this.url = parsed.toString();
    this.service = service;
    this.parsed = parsed;
  }

  @Override
  public Producer createProducer() {
    return new ServiceProducer(this, service, parsed, checkpoint);
  }

  @Override
  public Consumer createConsumer(Processor processor) {
    throw new BadInput("waybill-http: is a step; use it with to, not from");
  }

  public String getUrl() {
    return url;
  }

  public boolean isCheckpoint() {
    return checkpoint;
  }

  public void setCheckpoint(boolean checkpoint) {
    this.checkpoint = checkpoint;
  }
}

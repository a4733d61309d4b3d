package io.waybill.worker;

import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;

/** The {@code waybill-publish:} component. */
@Component("waybill-publish")
public final class PublishComponent extends DefaultComponent {
  @Override
  protected Endpoint createEndpoint(String uri, String exchange, Map<String, Object> parameters)
      throws Exception {
    PublishEndpoint endpoint = new PublishEndpoint(uri, this, exchange);
    setProperties(endpoint, parameters);
    return endpoint;
  }
}

package io.waybill.waiting.steps;

import org.apache.camel.spi.annotations.Component;

/** The {@code waybill-await:} component. */
@Component("waybill-await")
public final class AwaitComponent extends WaitComponent {
  @Override
  WaitEndpoint endpoint(String uri, String path) {
    return new AwaitEndpoint(uri, this, path);
  }
}

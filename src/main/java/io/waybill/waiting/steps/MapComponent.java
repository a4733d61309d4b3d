package io.waybill.waiting.steps;

import org.apache.camel.spi.annotations.Component;

/** The {@code waybill-map:} component. */
@Component("waybill-map")
public final class MapComponent extends WaitComponent {
  @Override
  WaitEndpoint endpoint(String uri, String path) {
    return new MapEndpoint(uri, this, path);
  }
}

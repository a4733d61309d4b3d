package io.waybill.waiting.steps;

import org.apache.camel.spi.annotations.Component;

/** The {@code waybill-sleep:} component. */
@Component("waybill-sleep")
public final class SleepComponent extends WaitComponent {
  @Override
  WaitEndpoint endpoint(String uri, String path) {
    return new SleepEndpoint(uri, this, path);
  }
}

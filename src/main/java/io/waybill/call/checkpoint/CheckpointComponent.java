package io.waybill.call.checkpoint;

import io.waybill.call.WrappedUri;
import io.waybill.runtime.text.BadInput;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;

/** The {@code waybill-checkpoint:} component. */
@Component("waybill-checkpoint")
public final class CheckpointComponent extends DefaultComponent {
  @Override
  public boolean useRawUri() {
    return true;
  }

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) {
    parameters.clear();
    WrappedUri typed = WrappedUri.of(uri);
    if (!typed.inner().matches("(?s)[\\w+.-]+:.+")) {
      throw new BadInput(
          "waybill-checkpoint: takes an endpoint, as in waybill-checkpoint:direct:charge");
    }
    CheckpointEndpoint endpoint = new CheckpointEndpoint(uri, this, typed.inner());
    endpoint.setCheckpoint(typed.checkpoint());
    return endpoint;
  }
}

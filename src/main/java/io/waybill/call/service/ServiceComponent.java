package io.waybill.call.service;

import io.waybill.call.CalleeSettings;
import io.waybill.call.WrappedUri;
import io.waybill.call.wire.HttpUrl;
import io.waybill.runtime.settings.SettingReader;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/** The {@code waybill-http:} component. */
@Component("waybill-http")
public final class ServiceComponent extends DefaultComponent {
  private @Nullable Map<String, Service> services;

  @Override
  public boolean useRawUri() {
    return true;
  }

  /** A mistake in the settings fails the start, even where only {@code toD} names a service. */
  @Override
  protected void doStart() throws Exception {
    super.doStart();
    services();
  }

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) {
    parameters.clear();
    WrappedUri typed = WrappedUri.of(uri);
    HttpUrl url =
        CalleeSettings.checkUrl(
            "waybill-http:URL", typed.inner(), "waybill-http:http://localhost:8000/work");
    Service service = services().get(url.origin());
    ServiceEndpoint endpoint =
        new ServiceEndpoint(
            uri, this, service == null ? Service.plain(url.origin()) : service, url);
    endpoint.setCheckpoint(typed.checkpoint());
    return endpoint;
  }

  private synchronized Map<String, Service> services() {
    if (services == null) {
      services = Service.all(SettingReader.of(getCamelContext()).checked());
    }
    return services;
  }
}

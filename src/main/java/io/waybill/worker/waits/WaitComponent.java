package io.waybill.worker.waits;

import io.waybill.attempt.parking.WaitingStep;
import io.waybill.runtime.text.BadInput;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;

/** The components {@code waybill-await:}, {@code waybill-sleep:} and {@code waybill-map:}. */
@Component("waybill-await,waybill-sleep,waybill-map")
public final class WaitComponent extends DefaultComponent {
  @Override
  protected Endpoint createEndpoint(String uri, String path, Map<String, Object> parameters)
      throws Exception {
    String scheme = uri.substring(0, uri.indexOf(':'));
    WaitEndpoint endpoint =
        switch (scheme) {
          case "waybill-await" -> new AwaitEndpoint(uri, this, path);
          case "waybill-sleep" -> new SleepEndpoint(uri, this, path);
          default -> new MapEndpoint(uri, this, path);
        };
    setProperties(endpoint, parameters);
    if (!parameters.isEmpty()) {
      throw new BadInput(scheme + ": has no option " + String.join(" or ", parameters.keySet()));
    }
    if (!getCamelContext().isStarted()) {
      // A route that is no job's has no consumer of Waybill's to find a step of its own misplaced.
      ((ModelCamelContext) getCamelContext())
          .getRouteDefinitions()
          .forEach(route -> WaitingStep.in(getCamelContext(), route));
    }
    return endpoint;
  }
}

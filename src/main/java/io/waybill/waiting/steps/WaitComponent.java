package io.waybill.waiting.steps;

import io.waybill.runtime.text.BadInput;
import io.waybill.waiting.WaitingStep;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.support.DefaultComponent;

/**
 * Each scheme has a subclass, because Camel sets the options of a class's endpoints as those of its
 * first scheme.
 */
abstract class WaitComponent extends DefaultComponent {
  abstract WaitEndpoint endpoint(String uri, String path);

  @Override
  protected Endpoint createEndpoint(String uri, String path, Map<String, Object> parameters)
      throws Exception {
    String scheme = uri.substring(0, uri.indexOf(':'));
    WaitEndpoint endpoint = endpoint(uri, path);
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

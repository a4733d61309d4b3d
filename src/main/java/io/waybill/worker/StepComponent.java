package io.waybill.worker;

import io.waybill.api.Step;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;

/** The {@code waybill-step:} component. */
@Component("waybill-step")
public final class StepComponent extends DefaultComponent {
  private final Function<String, Optional<Step>> steps;

  /** Finds steps in Camel's registry. */
  public StepComponent() {
    this.steps =
        name ->
            Optional.ofNullable(
                getCamelContext().getRegistry().lookupByNameAndType(name, Step.class));
  }

  /** Finds steps by name in {@code steps}, which must not block. */
  public StepComponent(Function<String, Optional<Step>> steps) {
    this.steps = steps;
  }

  Optional<Step> find(String name) {
    return steps.apply(name);
  }

  @Override
  protected Endpoint createEndpoint(String uri, String name, Map<String, Object> parameters)
      throws Exception {
    StepEndpoint endpoint = new StepEndpoint(uri, this, name);
    setProperties(endpoint, parameters);
    return endpoint;
  }
}

package io.waybill.function;

import io.waybill.api.JobFunction;
import io.waybill.runtime.text.BadInput;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/** The {@code waybill-function:} component. */
@Component("waybill-function")
public final class FunctionComponent extends DefaultComponent {
  /** Those that routes have given as lambdas, and those that have been made from their classes. */
  private final Map<String, JobFunction<?, ?>> own = new ConcurrentHashMap<>();

  private final @Nullable Function<String, Optional<JobFunction<?, ?>>> services;

  /** Finds functions in Camel's registry, and by the names of their classes. */
  public FunctionComponent() {
    this.services = null;
  }

  /** Also finds them in {@code services}, which must not block. Those may come and go. */
  public FunctionComponent(Function<String, Optional<JobFunction<?, ?>>> services) {
    this.services = services;
  }

  /** Gives a function a name of its own. */
  public void add(String name, JobFunction<?, ?> function) {
    own.put(name, function);
  }

  /** Whether a function that is not there now may come later. */
  boolean mayCome() {
    return services != null;
  }

  Optional<JobFunction<?, ?>> find(String name) {
    return Optional.<JobFunction<?, ?>>ofNullable(own.get(name))
        .or(() -> services == null ? Optional.empty() : services.apply(name))
        .or(
            () ->
                Optional.ofNullable(getCamelContext().getRegistry().lookupByName(name))
                    .map(bean -> checked(name, bean)))
        .or(() -> services == null ? made(name) : Optional.empty());
  }

  @Override
  protected Endpoint createEndpoint(String uri, String name, Map<String, Object> parameters) {
    if (!parameters.isEmpty()) {
      throw new BadInput("waybill-function:" + name + " takes no options");
    }
    return new FunctionEndpoint(uri, this, name);
  }

  private Optional<JobFunction<?, ?>> made(String name) {
    CamelContext context = getCamelContext();
    return Optional.ofNullable(context.getClassResolver().resolveClass(name))
        .map(
            type ->
                own.computeIfAbsent(
                    name, same -> checked(name, context.getInjector().newInstance(type))));
  }

  private static JobFunction<?, ?> checked(String name, Object bean) {
    if (bean instanceof JobFunction<?, ?> function) {
      return function;
    }
    throw new BadInput(
        "waybill-function:%s is a %s, which does not implement io.waybill.api.JobFunction"
            .formatted(name, bean.getClass().getName()));
  }
}

package io.waybill.function;

import static org.apache.camel.model.ProcessorDefinitionHelper.filterTypeInOutputs;

import io.waybill.api.JobFunction;
import io.waybill.runtime.text.BadInput;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Expression;
import org.apache.camel.builder.EndpointProducerBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.support.builder.ExpressionBuilder;

/**
 * Functions in the Java DSL: {@code .to(function("refunds", Ticket.class, (job, ticket) -> ...))}.
 */
public final class Functions {
  private Functions() {}

  /** The step {@code waybill-function:NAME}, for a lambda. Its parked jobs find it by that name. */
  public static <I> EndpointProducerBuilder function(
      String name, Class<I> input, JobFunction<I, ?> lambda) {
    if (!name.matches("[\\w.-]+")) {
      throw new BadInput("a function takes a name of letters, digits and _ . -");
    }
    return new Step<>(name, input, lambda);
  }

  private record Step<I>(String name, Class<I> input, JobFunction<I, ?> lambda)
      implements EndpointProducerBuilder {
    @Override
    public Endpoint resolve(CamelContext context) {
      if (isNameOfAnother(context)) {
        throw new BadInput("two different functions are named " + name + "; rename one of them");
      }
      context
          .getComponent(FunctionRun.SCHEME, FunctionComponent.class)
          .add(name, JobFunction.of(input, lambda));
      return context.getEndpoint(getRawUri());
    }

    /** A name has one function in a context, so the jobs of both routes would run the later one. */
    private boolean isNameOfAnother(CamelContext context) {
      return (context.getRegistry().lookupByName(name) instanceof JobFunction<?, ?> bean
              && !bean.equals(lambda))
          || List.copyOf(((ModelCamelContext) context).getRouteDefinitions()).stream()
              .flatMap(
                  route -> filterTypeInOutputs(route.getOutputs(), ToDefinition.class).stream())
              .anyMatch(
                  to ->
                      to.getEndpointProducerBuilder() instanceof Step<?> other
                          && other.name.equals(name)
                          && !other.equals(this));
    }

    @Override
    public <T extends Endpoint> T resolve(CamelContext context, Class<T> type) {
      return type.cast(resolve(context));
    }

    @Override
    public Expression expr(CamelContext context) {
      return ExpressionBuilder.constantExpression(resolve(context));
    }

    @Override
    public String getRawUri() {
      return FunctionRun.SCHEME + ":" + name;
    }

    @Override
    public void doSetProperty(String option, Object value) {
      throw new BadInput(getRawUri() + " takes no options");
    }

    @Override
    public void doSetMultiValueProperty(String option, String key, Object value) {
      doSetProperty(option, value);
    }

    @Override
    public void doSetMultiValueProperties(
        String option, String prefix, Map<String, Object> values) {
      doSetProperty(option, values);
    }
  }
}

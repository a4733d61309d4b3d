package io.waybill.attempt.body;

import com.fasterxml.jackson.databind.JavaType;
import io.waybill.attempt.Attempt;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.AsyncCallback;
import org.apache.camel.BeanScope;
import org.apache.camel.Body;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.component.bean.BeanInfo;
import org.apache.camel.component.bean.BeanProcessor;
import org.apache.camel.component.bean.MethodInfo;
import org.apache.camel.model.BeanDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.BeanProcessorFactory;
import org.apache.camel.support.AsyncProcessorHelper;
import org.apache.camel.support.PluginHelper;
import org.jspecify.annotations.Nullable;

/**
 * Does for a job's {@code bean} step what no converter is asked to. Camel knows a parameter of
 * {@code List<Review>} only as a list, and would hand it maps; and it passes a null body straight
 * on.
 */
public final class TypedBean extends BeanProcessor {
  private record Known(BeanInfo bean, Optional<JavaType> parameter) {}

  private record Factory(BeanProcessorFactory camel) implements BeanProcessorFactory {
    @Override
    public Processor createBeanProcessor(CamelContext context, Object bean, Method method)
        throws Exception {
      return camel.createBeanProcessor(context, bean, method);
    }

    @Override
    public Processor createBeanProcessor(
        CamelContext context,
        Object bean,
        String beanType,
        Class<?> beanClass,
        String ref,
        String method,
        BeanScope scope)
        throws Exception {
      Processor made =
          camel.createBeanProcessor(context, bean, beanType, beanClass, ref, method, scope);
      return made.getClass() == BeanProcessor.class ? new TypedBean((BeanProcessor) made) : made;
    }
  }

  private volatile @Nullable Known known;

  private TypedBean(BeanProcessor plain) {
    super(plain.getBeanHolder());
    setMethod(plain.getMethod());
    setScope(plain.getScope());
    setShorthandMethod(plain.isShorthandMethod());
  }

  /** Not for a route with no such step, since Camel's factory brings the bean component with it. */
  public static void install(CamelContext context, RouteDefinition route) {
    if (ProcessorDefinitionHelper.filterTypeInOutputs(route.getOutputs(), BeanDefinition.class)
        .isEmpty()) {
      return;
    }
    BeanProcessorFactory factory = PluginHelper.getBeanProcessorFactory(context);
    if (!(factory instanceof Factory)) {
      context
          .getCamelContextExtension()
          .addContextPlugin(BeanProcessorFactory.class, new Factory(factory));
    }
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    AsyncProcessorHelper.process(this, exchange);
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    if (!Attempt.runs(exchange)) {
      return super.process(exchange, callback);
    }
    Object body = exchange.getMessage().getBody();
    Object typed;
    try {
      JavaType type = parameter().orElse(null);
      typed =
          type != null && needsBinding(exchange, body, type)
              ? Binding.read(exchange, body, type)
              : null;
    } catch (RuntimeException e) {
      exchange.setException(e);
      callback.done(true);
      return true;
    }
    if (typed == null) {
      return super.process(exchange, callback);
    }
    exchange.getMessage().setBody(typed);
    return super.process(
        exchange,
        sync -> {
          // After a void method or a failure, the body must still have the fields that were
          // ignored.
          if (exchange.getMessage().getBody() == typed) {
            exchange.getMessage().setBody(body);
          }
          callback.done(sync);
        });
  }

  private static boolean needsBinding(Exchange exchange, @Nullable Object body, JavaType type) {
    return body == null
        ? BodyOrigin.of(exchange).isNullPayload()
        : (type.isContainerType() || type.hasGenericTypes())
            && Binding.isJson(body)
            && !fits(body, type);
  }

  private static boolean fits(@Nullable Object value, JavaType type) {
    Object inside = value instanceof Map<?, ?> map ? map.values() : value;
    return value == null
        || (type.getRawClass().isInstance(value)
            && (!type.isContainerType()
                || !(inside instanceof Collection<?> all)
                || all.stream().allMatch(each -> fits(each, type.getContentType()))));
  }

  /**
   * The type that takes the body, if it is a user's and the choice of method does not hang on it.
   */
  private Optional<JavaType> parameter() {
    BeanInfo info = getBeanHolder().getBeanInfo();
    Known last = known;
    if (last == null || !last.bean().equals(info)) {
      last = new Known(info, info == null ? Optional.empty() : parameter(info, getMethod()));
      known = last;
    }
    return last.parameter();
  }

  private static Optional<JavaType> parameter(BeanInfo info, @Nullable String named) {
    List<MethodInfo> methods =
        info.getMethods().stream()
            .filter(each -> each.hasBodyParameter() || each.hasCustomAnnotation())
            .filter(
                each ->
                    named != null
                        ? each.getMethod().getName().equals(named)
                        : info.hasAnyMethodHandlerAnnotation()
                            ? each.hasHandlerAnnotation()
                            : !each.getMethod().getName().matches("set\\p{Lu}.*"))
            .toList();
    if (methods.size() != 1 || !methods.get(0).hasBodyParameter()) {
      return Optional.empty();
    }
    MethodInfo method = methods.get(0);
    return Stream.of(method.getMethod().getParameters())
        .filter(each -> each.getType().equals(method.getBodyParameterType()))
        .filter(
            each ->
                Stream.of(each.getAnnotations())
                    .allMatch(
                        mark ->
                            mark instanceof Body
                                || !mark.annotationType()
                                    .getName()
                                    .startsWith("org.apache.camel.")))
        .findFirst()
        .map(each -> Binding.type(each.getParameterizedType()))
        .filter(Binding::isUsers);
  }
}

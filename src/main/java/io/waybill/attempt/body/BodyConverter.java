package io.waybill.attempt.body;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.TypeConversionException;
import org.apache.camel.component.jackson.JacksonConstants;
import org.apache.camel.spi.TypeConverterRegistry;
import org.apache.camel.spi.TypeConvertible;
import org.apache.camel.support.TypeConverterSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code getBody(Review.class)} work, in a job's exchange and where no other converter does.
 * camel-jackson's own converter can only be turned on for a whole context.
 */
public final class BodyConverter extends TypeConverterSupport {
  private final CamelContext context;
  private final TypeConverterRegistry registry;
  private final ThreadLocal<Boolean> askingOthers = new ThreadLocal<>();

  private BodyConverter(CamelContext context) {
    this.context = context;
    this.registry = context.getTypeConverterRegistry();
  }

  public static void install(CamelContext context) {
    var plugins = context.getCamelContextExtension();
    BodyConverter earlier = plugins.getContextPlugin(BodyConverter.class);
    // A context that starts again has a new registry.
    if (earlier == null || !earlier.registry.equals(context.getTypeConverterRegistry())) {
      BodyConverter converter = new BodyConverter(context);
      converter.registry.addFallbackTypeConverter(converter, /* canPromote= */ false);
      plugins.addContextPlugin(BodyConverter.class, converter);
    }
  }

  @Override
  public <T> @Nullable T convertTo(Class<T> type, @Nullable Exchange exchange, Object value) {
    if (askingOthers.get() != null || !applies(type, value)) {
      return null;
    } else if (exchange == null || !Attempt.runs(exchange)) {
      return decline(type, value);
    }
    T others =
        equals(registry.lookup(type, value.getClass())) ? null : askOthers(type, exchange, value);
    if (others != null) {
      // The registry will now note this converter for the pair, so it must not be the one to
      // answer.
      return null;
    }
    try {
      return type.cast(Binding.read(exchange, value, Binding.type(type)));
    } catch (PermanentFailure | AskAgain e) {
      if (isProbe()) {
        return decline(type, value);
      }
      // Made here, or Camel would make one that quotes the value.
      throw new TypeConversionException(null, type, e);
    }
  }

  private boolean applies(Class<?> type, Object value) {
    // jq takes a tree, which Camel makes of a map but not of these.
    boolean forJq = type == JsonNode.class && (value instanceof List || value instanceof Record);
    return (forJq
            || (Binding.isJson(value) && !type.isEnum() && Binding.isUsers(Binding.type(type))))
        && !Boolean.parseBoolean(context.getGlobalOption(JacksonConstants.ENABLE_TYPE_CONVERTER));
  }

  /**
   * Converts nothing, but registers for the pair of types. After a plain miss, Camel would never
   * ask any fallback converter about that pair again.
   */
  private <T> @Nullable T decline(Class<T> type, Object value) {
    if (registry.lookup(type, value.getClass()) == null) {
      registry.addConverter(new TypeConvertible<>(value.getClass(), type), this);
    }
    return null;
  }

  /**
   * The order of fallback converters is that of their loading, so being last cannot be arranged.
   */
  private <T> @Nullable T askOthers(Class<T> type, Exchange exchange, Object value) {
    askingOthers.set(true);
    try {
      return context.getTypeConverter().tryConvertTo(type, exchange, value);
    } finally {
      askingOthers.remove();
    }
  }

  /** Components ask for a body as their library's types in turn, and take null for a no. */
  private static boolean isProbe() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .filter(
                        name ->
                            !name.matches(
                                "io\\.waybill\\.attempt\\.body\\.BodyConverter|org\\.apache\\.camel\\.(impl|support)\\..*"))
                    .findFirst())
        .filter(asker -> asker.matches("org\\.apache\\.camel\\.component\\.(?!bean\\.).*"))
        .isPresent();
  }
}

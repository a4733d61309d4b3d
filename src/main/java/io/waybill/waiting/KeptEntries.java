package io.waybill.waiting;

import io.waybill.api.WaybillHeaders;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;

/** Chooses the headers, variables and properties that a job keeps across a wait. */
final class KeptEntries {
  private static final String CREDENTIALS = "(?i:(Proxy-)?Authorization|(Set-)?Cookie)";
  private static final Pattern CREDENTIAL = Pattern.compile(CREDENTIALS);

  /** As {@code variableReceive} keeps a reply's headers. */
  private static final Pattern RECEIVED_CREDENTIAL = Pattern.compile("header:.*\\." + CREDENTIALS);

  /** The headers that each attempt sets for itself, as it does all of Waybill's properties. */
  private static final Set<String> OF_AN_ATTEMPT =
      Set.of(WaybillHeaders.ATTEMPT, WaybillHeaders.JOB_ID, WaybillHeaders.QUEUE);

  /** Those of Camel's own properties that a route sets or reads. The rest steer one run of it. */
  private static final Pattern FOR_THE_ROUTE =
      Pattern.compile(
          "CHARSET_NAME|DUPLICATE_MESSAGE|(LOOP|SPLIT|BATCH|AGGREGATED|CIRCUIT_BREAKER)_.*");

  private static final Pattern CAMELS_NAME =
      Pattern.compile("(?s)(header:.*\\.)?(Camel|org\\.apache\\.camel\\.).*");
  private static final Pattern TRACERS_NAME = Pattern.compile("(?s)(tracing|OpenTracing)\\..*");
  private static final Pattern TELEMETRY = Pattern.compile("io\\.(micrometer|opentelemetry)\\..*");

  private KeptEntries() {}

  static Map<String, Object> headers(Exchange exchange) {
    return without(
        exchange.getMessage().getHeaders(),
        (name, value) ->
            OF_AN_ATTEMPT.contains(name)
                || CREDENTIAL.matcher(name).matches()
                || isMachinery(name, value));
  }

  static Map<String, Object> variables(Exchange exchange) {
    return without(
        exchange.getVariables(),
        (name, value) ->
            RECEIVED_CREDENTIAL.matcher(name).matches()
                || (name.startsWith("header:") && isMachinery(name, value)));
  }

  static Map<String, Object> properties(Exchange exchange) {
    Map<String, Object> kept =
        without(
            exchange.getProperties(),
            (name, value) -> name.startsWith("CamelWaybill") || isMachinery(name, value));
    for (ExchangePropertyKey key : ExchangePropertyKey.values()) {
      Object value = exchange.getProperty(key);
      if (isPlain(value) && FOR_THE_ROUTE.matcher(key.name()).matches()) {
        kept.put(key.getName(), value);
      }
    }
    return kept;
  }

  /** A live object that Camel or a tracer has put there for itself. A name alone is no proof. */
  private static boolean isMachinery(String name, @Nullable Object value) {
    if (value == null || isPlain(value)) {
      return false;
    } else if (TELEMETRY.matcher(value.getClass().getName()).matches()) {
      return true;
    } else if (value instanceof Iterable<?> elements && TRACERS_NAME.matcher(name).matches()) {
      var first = elements.iterator();
      return !first.hasNext() || isMachinery(name, first.next());
    }
    return (CAMELS_NAME.matcher(name).matches() || TRACERS_NAME.matcher(name).matches())
        && (value instanceof Subject
            || value instanceof Throwable
            || (value.getClass().getName().startsWith("org.apache.camel.")
                && !(value instanceof StreamCache
                    || value instanceof Map
                    || value instanceof Iterable)));
  }

  private static boolean isPlain(@Nullable Object value) {
    return value instanceof String || value instanceof Number || value instanceof Boolean;
  }

  private static Map<String, Object> without(
      Map<String, Object> entries, BiPredicate<String, Object> dropped) {
    Map<String, Object> kept = new LinkedHashMap<>(entries);
    kept.entrySet().removeIf(entry -> dropped.test(entry.getKey(), entry.getValue()));
    return kept;
  }
}

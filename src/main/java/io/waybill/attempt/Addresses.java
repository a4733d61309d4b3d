package io.waybill.attempt;

import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.ResolveEndpointFailedException;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.EndpointHelper;
import org.jspecify.annotations.Nullable;

/** Reads the endpoint URIs in a route's definition, for the checks at its start. */
public final class Addresses {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\??([^{}:]+)(:[^{}]*)?}}");

  private Addresses() {}

  /** With its placeholders filled. Camel knows a template's only while it makes that route. */
  public static String resolved(CamelContext context, RouteDefinition route, @Nullable String uri) {
    if (uri == null || !uri.contains("{{")) {
      return Objects.toString(uri, "");
    }
    Map<String, Object> parameters =
        Objects.requireNonNullElse(route.getTemplateParameters(), Map.of());
    String filled =
        PLACEHOLDER
            .matcher(uri)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        Objects.toString(parameters.get(found.group(1)), found.group())));
    try {
      return Objects.toString(
          EndpointHelper.resolveEndpointUriPropertyPlaceholders(context, filled), "");
    } catch (ResolveEndpointFailedException unset) {
      // Camel refuses such a step itself, unless it is disabled or under a precondition.
      return "";
    }
  }
}

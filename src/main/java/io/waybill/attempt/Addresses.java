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

/** Endpoint URIs in the forms in which Waybill compares and shows them. */
public final class Addresses {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\??([^{}:]+)(:[^{}]*)?}}");

  private Addresses() {}

  /** Without options, and in one spelling: Camel writes {@code direct:a} as {@code direct://a}. */
  public static String plain(String uri) {
    return uri.replaceFirst("^([\\w-]+)://", "$1:").replaceFirst("(?s)\\?.*", "");
  }

  /**
   * Without options, and of a URL only its scheme and host, since a webhook's path is its secret.
   */
  public static String shown(String uri) {
    return uri.replaceFirst("(?s)\\?.*", "").replaceFirst("(?s)(://)(?:[^/]*@)?([^/]*).*", "$1$2");
  }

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

package io.waybill.chaos;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * The two versions of the routes and functions. A job that parked in one can go on in the other.
 */
enum Deploy {
  ORIGINAL,
  CHANGED;

  static final String VARIABLE = "CHAOS_DEPLOY";

  /** Each step on the left becomes the lines on the right. */
  private static final Map<String, String> CHANGES =
      Map.of(
          "- to: waybill-await:go",
          "- to: waybill-await:go?timeout=1h",
          "- to: waybill-model:second?batch=20s",
          "- to: {id: named, uri: 'waybill-model:second?batch=20s'}",
          "- to: waybill-sleep:300ms",
          "- to: waybill-sleep:400ms",
          "- to: waybill-map:capped",
          "- setHeader: {name: added, constant: 1}\n- to: waybill-map:capped",
          "- setBody: {simple: '${header.CamelWaybillJobId}:batched'}",
          "- setHeader: {name: added, constant: 1}\n"
              + "- setBody: {simple: '${header.CamelWaybillJobId}:batched:reworded'}");

  static boolean isChanged(Map<String, String> environment) {
    return CHANGED.name().equals(environment.get(VARIABLE));
  }

  Deploy other() {
    return this == ORIGINAL ? CHANGED : ORIGINAL;
  }

  /** This version of {@code chaos.camel.yaml}. */
  String routes(String original) {
    String routes = original;
    for (Map.Entry<String, String> change : CHANGES.entrySet()) {
      var step =
          Pattern.compile("(?m)^( *)" + Pattern.quote(change.getKey()) + "\n").matcher(routes);
      if (!step.find()) {
        throw new IllegalStateException("the routes no longer have " + change.getKey());
      }
      String changed = change.getValue().indent(step.group(1).length());
      routes = routes.substring(0, step.start()) + changed + routes.substring(step.end());
    }
    return this == CHANGED ? routes : original;
  }
}

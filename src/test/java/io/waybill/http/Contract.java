package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The OpenAPI document, made strict: a reply may have no field that the document leaves out. */
final class Contract {
  static final JsonNode DOCUMENT = read();

  private static final Map<JsonNode, JsonSchema> VALIDATORS = new ConcurrentHashMap<>();

  private Contract() {}

  /**
   * Fails unless the document has this reply for this call. A call that it lacks must be refused.
   */
  static void check(String method, String path, Http.Answer answer) {
    JsonNode operation = operation(method.toLowerCase(Locale.ROOT), path);
    JsonNode reply =
        operation.isMissingNode()
            ? DOCUMENT.at("/components/responses/NotFound")
            : resolve(operation.path("responses").path(Integer.toString(answer.status())));
    JsonNode content =
        reply.path("content").path(answer.header("Content-Type").replaceFirst(";.*", ""));
    if (content.isObject() && content.isEmpty()) {
      // A table, which has no schema.
      return;
    }
    boolean lines = content.has("x-itemSchema");
    JsonNode schema = content.path(lines ? "x-itemSchema" : "schema");
    assertThat(schema.isObject())
        .as("%s %s is documented to give %s", method, path, answer)
        .isTrue();
    JsonSchema validator = VALIDATORS.computeIfAbsent(schema, Contract::validator);
    for (JsonNode value : lines ? answer.lines() : List.of(answer.json())) {
      assertThat(validator.validate(value)).as("%s %s gave %s", method, path, value).isEmpty();
    }
  }

  private static JsonSchema validator(JsonNode schema) {
    ObjectNode whole =
        ((ObjectNode) schema).deepCopy().set("components", DOCUMENT.get("components"));
    var formats = SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build();
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(whole, formats);
  }

  static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
  }

  private static JsonNode operation(String method, String path) {
    // An id takes in the rest of a path, so the longer path wins.
    return DOCUMENT
        .get("paths")
        .propertyStream()
        .filter(item -> item.getValue().has(method))
        .filter(
            item ->
                path.matches(
                    item.getKey().replaceAll("\\{(queue|name)}", "[^/]+").replace("{id}", ".+")))
        .max(Comparator.comparing(item -> item.getKey().length()))
        .map(item -> item.getValue().get(method))
        .orElse(Json.MAPPER.missingNode());
  }

  private static JsonNode read() {
    try {
      JsonNode document = Json.MAPPER.readTree(PublicPages.class.getResource("openapi.json"));
      forbidExtras(document.get("components"));
      return document;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void forbidExtras(JsonNode node) {
    node.forEach(Contract::forbidExtras);
    if (node.has("properties")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
  }
}

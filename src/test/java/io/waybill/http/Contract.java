package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;

/** The OpenAPI document, made strict: a reply may have no field that the document leaves out. */
final class Contract {
  static final JsonNode DOCUMENT = read();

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
    JsonNode schema = reply.path("content").path(answer.header("Content-Type")).path("schema");
    assertThat(schema.isObject())
        .as("%s %s is documented to give %s", method, path, answer)
        .isTrue();
    ObjectNode whole =
        ((ObjectNode) schema).deepCopy().set("components", DOCUMENT.get("components"));
    var formats = SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build();
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(whole, formats)
                .validate(answer.json()))
        .as("%s %s gave %s", method, path, answer)
        .isEmpty();
  }

  static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
  }

  private static JsonNode operation(String method, String path) {
    for (Map.Entry<String, JsonNode> item : DOCUMENT.get("paths").properties()) {
      String pattern = item.getKey().replaceAll("\\{(queue|name)}", "[^/]+").replace("{id}", ".+");
      if (path.matches(pattern) && item.getValue().has(method)) {
        return item.getValue().get(method);
      }
    }
    return Json.MAPPER.missingNode();
  }

  private static JsonNode read() {
    try {
      JsonNode document = Json.MAPPER.readTree(Pages.class.getResource("openapi.json"));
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

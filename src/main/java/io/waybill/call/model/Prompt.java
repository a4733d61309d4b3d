package io.waybill.call.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.runtime.text.Texts;
import org.jspecify.annotations.Nullable;

/** What is sent to a model, and the shape in which the route wants the reply. */
record Prompt(Api api, ObjectNode json, Shape shape) {
  private static final int MAX_MODEL_CHARS = 200;

  sealed interface Shape {}

  /** The reply's text, or with a schema the value in it. */
  record Text(@Nullable SchemaFile schema) implements Shape {}

  record Whole() implements Shape {}

  record BatchLine(String customId) implements Shape {}

  boolean isText() {
    return shape instanceof Text;
  }

  /** For the ledger; empty if the choice is left to the server. */
  String model() {
    String model = json.path("model").asText("");
    return Texts.storable(model.substring(0, Math.min(model.length(), MAX_MODEL_CHARS)));
  }

  /** All that decides the step's output, besides the JSON that is sent. */
  String identity() {
    if (shape instanceof Text text) {
      return api.path + " text " + (text.schema() == null ? "" : text.schema().source());
    }
    return api.path + (shape instanceof BatchLine line ? " line " + line.customId() : " whole");
  }

  /** One word. It sets no limit on a chat's reply, since servers disagree on that field's name. */
  static Prompt probe(Api api, String model) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    if (!model.isEmpty()) {
      json.put("model", model);
    }
    switch (api) {
      case CHAT -> json.putArray("messages").addObject().put("role", "user").put("content", "Hi");
      case COMPLETIONS -> json.put("prompt", "Hi").put("max_tokens", 1);
      case EMBEDDINGS, MODERATIONS, RESPONSES -> json.put("input", "Hi");
    }
    return new Prompt(api, json, new Whole());
  }
}

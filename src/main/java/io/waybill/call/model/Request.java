package io.waybill.call.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.runtime.text.Texts;
import org.jspecify.annotations.Nullable;

/** What is sent, and the shape in which the route wants the reply. */
record Request(Api api, ObjectNode json, Shape shape) {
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
}

package io.waybill.call.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.body.Bodies;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.table.Columns;
import io.waybill.table.Template;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * Makes a request of a route's body, with one step's options.
 *
 * @param model for a request that names none
 * @param template makes the text from the body's fields
 * @param textFields what goes with a body that is text
 */
record Prompts(
    @Nullable String model,
    @Nullable Template template,
    @Nullable String system,
    ObjectNode textFields,
    @Nullable SchemaFile schema) {

  /** A body that can be no request is a permanent failure. */
  Prompt read(Message message) throws InvalidPayloadException {
    Object body = message.getBody();
    JsonNode value =
        Json.MAPPER.valueToTree(
            Bodies.isWritten(message.getExchange())
                ? message.getMandatoryBody(String.class)
                : body);
    Prompt prompt =
        template != null
            ? text(fill(template, value))
            : value.isTextual() ? text(value.textValue()) : object(value);
    if (model != null && !prompt.json().hasNonNull("model")) {
      prompt.json().put("model", model);
    }
    unsupported(prompt.json())
        .ifPresent(
            field -> {
              throw new PermanentFailure(
                  "a job needs its whole reply at once; remove \"" + field + "\"");
            });
    return prompt;
  }

  /** The field, if there is one, with which the reply would not come as one body. */
  static Optional<String> unsupported(JsonNode request) {
    return Stream.of("stream", "background")
        .filter(field -> request.path(field).asBoolean())
        .findFirst();
  }

  /** Whether the step has options that only a body of text can take. */
  boolean hasTextOptions() {
    return system != null || !textFields.isEmpty();
  }

  private static String fill(Template template, JsonNode body) {
    if (!(parsed(body) instanceof ObjectNode object)) {
      throw new PermanentFailure(
          "a model step with a prompt takes a JSON object, and the body is not one");
    }
    Columns fields = Columns.ofFields(object.properties().stream().map(Map.Entry::getKey).toList());
    try {
      return template.render(
          field -> {
            JsonNode value = object.path(fields.names().get(fields.indexOf(field)));
            if (value.isNull()) {
              throw new BadInput("the field '" + field + "' is null");
            }
            return value.isContainerNode() ? value.toString() : value.asText();
          });
    } catch (BadInput e) {
      throw new PermanentFailure("the prompt cannot be filled: " + e.getMessage());
    }
  }

  private static JsonNode parsed(JsonNode body) {
    try {
      return body.isTextual() ? Json.MAPPER.readTree(body.textValue()) : body;
    } catch (JsonProcessingException text) {
      return body;
    }
  }

  private Prompt text(String content) {
    ObjectNode json = textFields.deepCopy();
    ArrayNode messages = json.putArray("messages");
    if (system != null) {
      messages.addObject().put("role", "system").put("content", system);
    }
    messages.addObject().put("role", "user").put("content", content);
    return new Prompt(Api.CHAT, json, new Prompt.Text(schema));
  }

  private Prompt object(JsonNode value) {
    if (schema != null) {
      // Passing the reply on unchecked would be worse.
      throw new PermanentFailure("a model step with a schema takes text, and the body is not text");
    }
    if (value instanceof ObjectNode json) {
      if (json.has("custom_id") && (json.has("body") || json.has("url"))) {
        return batchLine(json);
      } else if (json.has("messages")) {
        return new Prompt(Api.CHAT, json, new Prompt.Whole());
      } else if (json.has("input")) {
        return new Prompt(Api.EMBEDDINGS, json, new Prompt.Whole());
      }
    }
    throw new PermanentFailure(
        "a model step takes text, an object with \"messages\" or \"input\", or a Batch line with"
            + " \"custom_id\", \"method\", \"url\" and \"body\"");
  }

  private static Prompt batchLine(ObjectNode line) {
    if (!line.path("method").asText("POST").equals("POST")) {
      throw new PermanentFailure("the method of a Batch line must be POST");
    }
    Api api = Api.ofUrl(line.path("url").asText()).orElseThrow(Prompts::unknownUrl);
    if (!(line.get("body") instanceof ObjectNode json)) {
      throw new PermanentFailure("the body of a Batch line must be an object");
    }
    return new Prompt(api, json, new Prompt.BatchLine(line.path("custom_id").asText()));
  }

  private static PermanentFailure unknownUrl() {
    return new PermanentFailure(
        Arrays.stream(Api.values())
            .map(api -> "/v1" + api.path)
            .collect(Collectors.joining(", ", "the url of a Batch line must be one of ", "")));
  }
}

package io.waybill.call.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.api.PermanentFailure;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import java.io.File;
import java.io.InputStream;
import java.io.Reader;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.jspecify.annotations.Nullable;

/**
 * Makes a request of a route's body, with one step's options.
 *
 * @param textFields what goes with a body that is text
 */
record Requests(
    @Nullable String model,
    @Nullable String system,
    ObjectNode textFields,
    @Nullable SchemaFile schema) {

  /** A body that can be no request is a permanent failure. */
  Request read(Message message, @Nullable String usualModel) throws InvalidPayloadException {
    Object body = message.getBody();
    JsonNode value =
        Json.MAPPER.valueToTree(isText(body) ? message.getMandatoryBody(String.class) : body);
    Request request = value.isTextual() ? text(value.textValue()) : object(value);
    String fallback = model == null ? usualModel : model;
    if (fallback != null && !request.json().hasNonNull("model")) {
      request.json().put("model", fallback);
    }
    if (request.json().path("stream").asBoolean()) {
      throw new PermanentFailure("a job's reply cannot be streamed; remove \"stream\"");
    }
    return request;
  }

  private Request text(String prompt) {
    ObjectNode json = textFields.deepCopy();
    ArrayNode messages = json.putArray("messages");
    if (system != null) {
      messages.addObject().put("role", "system").put("content", system);
    }
    messages.addObject().put("role", "user").put("content", prompt);
    return new Request(Api.CHAT, json, new Request.Text(schema));
  }

  private Request object(JsonNode value) {
    if (schema != null) {
      // Passing the reply on unchecked would be worse.
      throw new PermanentFailure("a model step with a schema takes text, and the body is not text");
    }
    if (value instanceof ObjectNode json) {
      if (json.has("messages")) {
        return new Request(Api.CHAT, json, new Request.Whole());
      } else if (json.has("input")) {
        return new Request(Api.EMBEDDINGS, json, new Request.Whole());
      } else if (json.has("custom_id")) {
        return batchLine(json);
      }
    }
    throw new PermanentFailure(
        "a model step takes text, an object with \"messages\" or \"input\", or a Batch line with"
            + " \"custom_id\", \"method\", \"url\" and \"body\"");
  }

  private static Request batchLine(ObjectNode line) {
    if (!line.path("method").asText("POST").equals("POST")) {
      throw new PermanentFailure("the method of a Batch line must be POST");
    }
    Api api = Api.ofUrl(line.path("url").asText()).orElseThrow(Requests::unknownUrl);
    if (!(line.get("body") instanceof ObjectNode json)) {
      throw new PermanentFailure("the body of a Batch line must be an object");
    }
    return new Request(api, json, new Request.BatchLine(line.path("custom_id").asText()));
  }

  private static PermanentFailure unknownUrl() {
    return new PermanentFailure(
        Arrays.stream(Api.values())
            .map(api -> "/v1" + api.path)
            .collect(Collectors.joining(", ", "the url of a Batch line must be one of ", "")));
  }

  private static boolean isText(@Nullable Object body) {
    return body instanceof CharSequence
        || body instanceof byte[]
        || body instanceof InputStream
        || body instanceof Reader
        || body instanceof StreamCache
        || body instanceof WrappedFile
        || body instanceof File;
  }
}

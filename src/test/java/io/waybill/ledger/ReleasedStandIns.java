package io.waybill.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.runtime.text.Json;
import io.waybill.support.StubService;
import io.waybill.support.StubService.Answer;
import io.waybill.support.StubService.Seen;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The models and services of version-9.sql, at its addresses. A reply wraps the request's text, as
 * in {@code new-model(TEXT)}. Those of the dump say {@code old-}, so a result shows who bought
 * what.
 */
final class ReleasedStandIns implements AutoCloseable {
  static final String HOOKS = "http://127.0.0.1:19092";
  private static final String PROBE = "Hi";

  /** A request that was answered. Only a service or a checkpointed step gets a call id. */
  record Purchase(String reply, String callId) {}

  private final StubService main = StubService.at(19091);
  private final StubService hooks = StubService.at(19092);
  private final List<Purchase> purchases = new CopyOnWriteArrayList<>();

  /** By the first part of the path, as they stood when the dump was made. */
  private final Map<String, Answer> refusals =
      new ConcurrentHashMap<>(
          Map.of(
              "refusing", error(401, "invalid_api_key"),
              "limited", error(429, "rate_limit_exceeded").with("Retry-After", "7200"),
              "hook", Answer.of(502, "Bad gateway")));

  ReleasedStandIns() {
    main.answer(this::answer);
    hooks.answer(this::answer);
  }

  void stopRefusing(String name) {
    refusals.remove(name);
  }

  /** Without probes. */
  List<Purchase> purchases() {
    return purchases;
  }

  List<Seen> requests() {
    return Stream.concat(main.seen().stream(), hooks.seen().stream()).toList();
  }

  @Override
  public void close() {
    main.close();
    hooks.close();
  }

  private Answer answer(Seen request) throws IOException {
    String name = request.uri().split("/", 3)[1];
    Answer refusal = refusals.get(name);
    if (refusal != null) {
      return refusal;
    }
    JsonNode json = Json.MAPPER.readTree(request.body());
    if (json.has("messages")) {
      return chat(json);
    }
    String reply =
        name.equals("step")
            ? sell(name, json.get("text").asText(), json.get("key").asText())
            : sell(name, json.asText(), request.header("Idempotency-Key"));
    return Answer.of(200, TextNode.valueOf(reply).toString())
        .with("Content-Type", "application/json");
  }

  private Answer chat(JsonNode request) {
    JsonNode messages = request.get("messages");
    String text = messages.get(messages.size() - 1).get("content").asText();
    String content = text.equals(PROBE) ? "Hello" : sell("model", text, "");
    if (request.has("response_format")) {
      content = Json.MAPPER.createObjectNode().put("answer", content).toString();
    }
    ObjectNode reply = Json.MAPPER.createObjectNode();
    ObjectNode choice = reply.putArray("choices").addObject().put("finish_reason", "stop");
    choice.putObject("message").put("role", "assistant").put("content", content);
    reply.putObject("usage").put("prompt_tokens", 100).put("completion_tokens", 20);
    return Answer.of(200, reply.toString());
  }

  private String sell(String seller, String text, String callId) {
    String reply = "new-" + seller + "(" + text + ")";
    purchases.add(new Purchase(reply, callId));
    return reply;
  }

  private static Answer error(int status, String code) {
    return Answer.of(status, "{\"error\": {\"message\": \"No\", \"code\": \"" + code + "\"}}");
  }
}

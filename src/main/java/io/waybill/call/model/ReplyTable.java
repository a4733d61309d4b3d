package io.waybill.call.model;

import static io.waybill.call.CallDecision.unusable;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.call.CallDecision;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.wire.Reply;
import io.waybill.job.payload.Footprint;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides what a model's reply is worth. docs/reference/models.md has the same table in words. */
final class ReplyTable {
  private static final Pattern NATURAL_END =
      Pattern.compile(
          "(?i)|null|stop|stop_sequence|tool_calls?|tool_use|function_call|end|end_turn|end_of_(turn|text)|eos|eos_token|eot|completed?|finish(ed)?|normal");
  private static final Pattern CUT_OFF =
      Pattern.compile("(?i)length|max_\\w*tokens|context|token_limit");
  private static final Pattern FILTERED =
      Pattern.compile(
          "(?i)filter|safety|recitation|refusal|sensitive|block|prohibited|guardrail|spii|toxic");

  private ReplyTable() {}

  static CallDecision judge(Prompt prompt, Reply reply) {
    if (reply.status() / 100 != 2) {
      return RefusalTable.judge(reply.status(), reply);
    }
    JsonNode json = reply.json();
    Optional<CallDecision> flaw = flaw(prompt.api(), reply);
    JsonNode answers = json.path(prompt.api().answers);
    boolean answered = answers.isArray() && (!answers.isEmpty() || prompt.api() == Api.RESPONSES);
    boolean failed = (json.isArray() ? json.path(0) : json).hasNonNull("error");
    int inside = failed ? RefusalTable.statusOf(reply.error()) : 0;
    if (failed && (flaw.isEmpty() ? !answered : inside == 429)) {
      return RefusalTable.judge(inside, reply);
    } else if (!answered && flaw.isEmpty()) {
      return CallDecision.failed(
          500, "the reply has no \"" + prompt.api().answers + "\": " + reply.message());
    } else if (prompt.shape() instanceof Prompt.BatchLine line
        && flaw.filter(each -> each.next() == Next.FAIL).isEmpty()) {
      ObjectNode out = Json.MAPPER.createObjectNode().put("custom_id", line.customId());
      out.putObject("response")
          .put("status_code", reply.status())
          .put("request_id", Objects.toString(reply.head().requestId(), ""))
          .set("body", json);
      return CallDecision.result(out, flaw.map(CallDecision::detail).orElse(null));
    }
    return flaw.orElseGet(
        () ->
            prompt.shape() instanceof Prompt.Text text
                ? text(content(reply), text.schema(), reply)
                : CallDecision.result(json, null));
  }

  /** The heap that {@link #judge} takes for the values inside a reply's text, if it parses that. */
  static long innerFootprint(Prompt prompt, Reply reply) {
    if (prompt.shape() instanceof Prompt.Text text && text.schema() != null) {
      byte[] json = content(reply).getBytes(UTF_8);
      return Footprint.ofJson(json) - Footprint.ofBytes(json.length);
    }
    return 0;
  }

  /** One that is worth another try comes first. */
  private static Optional<CallDecision> flaw(Api api, Reply reply) {
    JsonNode json = reply.json();
    if (api != Api.RESPONSES) {
      return json.path("choices")
          .valueStream()
          .flatMap(choice -> flaw(choice, reply).stream())
          .min(Comparator.comparing(CallDecision::next));
    }
    String status = json.path("status").asText("completed");
    if (status.equals("incomplete")) {
      String reason = json.path("incomplete_details").path("reason").asText("");
      return Optional.of(unusable(Next.DIE, "the reply is incomplete: " + reply.quote(reason)));
    }
    String said = json.hasNonNull("error") ? ": " + reply.message() : "";
    return status.equals("completed") || !json.path("status").isTextual()
        ? Optional.empty()
        : Optional.of(unusable(Next.FAIL, "the reply's status is " + reply.quote(status) + said));
  }

  /**
   * The same request would most likely be paid for again and end the same way, so most are final.
   */
  private static Optional<CallDecision> flaw(JsonNode choice, Reply reply) {
    String refusal = choice.path("message").path("refusal").asText("");
    String reason = reply.quote(choice.path("finish_reason").asText(""));
    String how = " (finish_reason " + reason + ")";
    if (!refusal.isEmpty()) {
      return Optional.of(unusable(Next.DIE, "the model refused: " + reply.quote(refusal)));
    } else if (NATURAL_END.matcher(reason).matches()) {
      return Optional.empty();
    } else if (CUT_OFF.matcher(reason).find()) {
      return Optional.of(unusable(Next.DIE, "the reply was cut off at its token limit" + how));
    } else if (FILTERED.matcher(reason).find()) {
      return Optional.of(unusable(Next.DIE, "the reply was filtered" + how));
    }
    return Optional.of(unusable(Next.FAIL, "the server broke off the reply" + how));
  }

  private static String content(Reply reply) {
    JsonNode content = reply.json().path("choices").path(0).path("message").path("content");
    return content.isArray()
        ? content
            .valueStream()
            .map(part -> part.path("text").asText(""))
            .collect(Collectors.joining())
        : content.asText("");
  }

  private static CallDecision text(String text, @Nullable SchemaFile schema, Reply reply) {
    if (text.isBlank()) {
      return unusable(Next.FAIL, "the reply has no text");
    } else if (schema == null) {
      return CallDecision.result(TextNode.valueOf(text), null);
    }
    try {
      JsonNode value = Json.readFenced(text);
      return schema
          .mismatch(value)
          .map(how -> unusable(Next.FAIL, "the reply is off its schema: " + reply.quote(how)))
          .orElseGet(() -> CallDecision.result(value, null));
    } catch (JsonProcessingException | NumberFormatException e) {
      return unusable(Next.FAIL, "the reply is not JSON: " + reply.quote(Json.problem(e)));
    }
  }
}

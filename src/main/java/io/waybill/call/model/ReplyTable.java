package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.call.model.CallDecision.Next;
import io.waybill.job.Footprint;
import io.waybill.ledger.models.Calls.Outcome;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides what a reply means. docs/models.md has the same table in words. */
final class ReplyTable {
  private static final Pattern NO_QUOTA =
      Pattern.compile(
          "insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded"
              + "|\\w+_spend_limit_exceeded");

  private ReplyTable() {}

  static CallDecision judge(Request request, Reply reply) {
    int status = reply.status();
    if (status / 100 == 2) {
      return success(request, reply);
    }
    String said = "HTTP " + status + ": " + reply.message();
    if (status == 402 || reply.errorCodes().anyMatch(NO_QUOTA.asMatchPredicate())) {
      return new CallDecision(Outcome.QUOTA, Next.WAIT, said);
    } else if (status == 403 && reply.errorCodes().anyMatch("model_not_found"::equals)) {
      // OpenAI's answer for a model that the project may not use. The key is good for the others.
      return new CallDecision(Outcome.REJECTED, Next.DIE, said);
    } else if (status == 401 || status == 403) {
      return new CallDecision(Outcome.KEY, Next.WAIT, said);
    } else if (status / 100 == 3) {
      return new CallDecision(
          Outcome.UNREACHABLE,
          Next.WAIT,
          "HTTP " + status + ": a redirect, which is not followed; mend the model's url");
    } else if (status == 429 && !reply.message().startsWith("Request too large")) {
      // One that is larger than a whole minute's tokens would hold up every worker for ever.
      return new CallDecision(Outcome.RATE_LIMIT, Next.WAIT, said);
    } else if (status == 504 || status == 524) {
      // A gateway gave up, and the model behind it may have finished.
      return new CallDecision(Outcome.UNKNOWN, Next.FAIL, said);
    } else if (status == 408 || status == 409 || status >= 500) {
      return new CallDecision(Outcome.FAILED, Next.FAIL, said);
    }
    return new CallDecision(Outcome.REJECTED, Next.DIE, said);
  }

  private static CallDecision success(Request request, Reply reply) {
    JsonNode json = reply.json();
    JsonNode answers = json.path(request.api().answers);
    if (!answers.isArray() || (answers.isEmpty() && request.api() != Api.RESPONSES)) {
      return new CallDecision(
          Outcome.FAILED,
          Next.FAIL,
          "the reply has no \"" + request.api().answers + "\": " + reply.message());
    }
    Optional<CallDecision> flaw =
        json.path("choices").valueStream().flatMap(each -> flaw(each, reply).stream()).findFirst();
    if (request.shape() instanceof Request.BatchLine line) {
      ObjectNode out = Json.MAPPER.createObjectNode().put("custom_id", line.customId());
      out.putObject("response")
          .put("status_code", reply.status())
          .put("request_id", Optional.ofNullable(reply.requestId()).orElse(""))
          .set("body", json);
      return new CallDecision(
          flaw.isPresent() ? Outcome.UNUSABLE : Outcome.OK,
          Next.RESULT,
          flaw.map(CallDecision::detail).orElse(null),
          plain(out));
    }
    return flaw.orElseGet(
        () ->
            request.shape() instanceof Request.Text text
                ? text(content(reply), text.schema(), reply)
                : good(plain(json)));
  }

  /**
   * The same request would most likely be paid for again and end the same way, so most are final.
   */
  private static Optional<CallDecision> flaw(JsonNode choice, Reply reply) {
    String refusal = choice.path("message").path("refusal").asText("");
    if (!refusal.isEmpty()) {
      return Optional.of(unusable(Next.DIE, "the model refused: " + reply.quote(refusal)));
    }
    String reason = choice.path("finish_reason").asText("");
    String how = " (finish_reason " + reason + ")";
    return Optional.ofNullable(
        switch (reason) {
          case "length" -> unusable(Next.DIE, "the reply was cut off at its token limit" + how);
          case "content_filter" -> unusable(Next.DIE, "the reply was filtered" + how);
          case "abort", "error", "repetition" ->
              unusable(Next.FAIL, "the server broke off the reply" + how);
          default -> null;
        });
  }

  /** The heap that {@link #judge} takes for the values inside a reply's text, if it parses that. */
  static long innerFootprint(Request request, Reply reply) {
    if (request.shape() instanceof Request.Text text && text.schema() != null) {
      byte[] json = content(reply).getBytes(UTF_8);
      return Footprint.ofJson(json) - Footprint.ofBytes(json.length);
    }
    return 0;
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
      return good(text);
    }
    try {
      Object value = Json.MAPPER.readValue(text, Object.class);
      return schema
          .mismatch(value)
          .map(how -> unusable(Next.FAIL, "the reply is off its schema: " + reply.quote(how)))
          .orElseGet(() -> good(value));
    } catch (JsonProcessingException | NumberFormatException e) {
      return unusable(Next.FAIL, "the reply is not JSON: " + reply.quote(Json.problem(e)));
    }
  }

  private static CallDecision unusable(Next next, String why) {
    return new CallDecision(Outcome.UNUSABLE, next, why);
  }

  private static CallDecision good(@Nullable Object result) {
    return new CallDecision(Outcome.OK, Next.RESULT, null, result);
  }

  /** Maps and lists, like a job's own body. */
  private static Object plain(JsonNode json) {
    return Json.MAPPER.convertValue(json, Object.class);
  }
}

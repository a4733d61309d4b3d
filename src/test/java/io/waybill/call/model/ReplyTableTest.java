package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.CallDecision;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.CalleeSettings;
import io.waybill.call.wire.Reply;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Calls.Bill;
import io.waybill.ledger.models.Calls.Outcome;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyTableTest {
  private static final String KEY = "sk-secret/0123456789";
  private static final Prompt TEXT =
      new Prompt(Api.CHAT, Json.MAPPER.createObjectNode(), new Prompt.Text(null));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          429 | {"error": {"message": "m", "code": "rate_limit_exceeded"}}               | RATE_LIMIT | DELAY| : m
          429 | {"error": {"message": "m", "code": "429"}}                               | RATE_LIMIT | DELAY| : m
          429 | {"error": {"message": "m", "type": "insufficient_quota", "code": null}}  | QUOTA      | DELAY| : m
          429 | {"error": {"code": "credit_balance_exhausted"}}                          | QUOTA      | DELAY| credit
          429 | {"error": {"code": "project_spend_limit_exceeded"}}                      | QUOTA      | DELAY| spend
          429 | {"error": {"code": "organization_usage_limit_exceeded"}}                 | QUOTA      | DELAY| usage
          402 | {"error": {"message": "m"}}                                              | QUOTA      | DELAY| : m
          429 | {"error": {"message": "Request too large for x", "type": "tokens"}}      | REJECTED   | DIE  | large
          401 | {"error": {"message": "not sk-secret/0123456789"}}                       | KEY        | DIE  | not ***
          403 | {"other": "sk-secret\\/0123456789"}                                      | KEY        | DIE  | "***"
          403 | {"error": {"message": "m", "code": "model_not_found"}}                   | REJECTED   | DIE  | : m
          400 | {"error": {"message": "m", "code": "content_filter"}}                    | REJECTED   | DIE  | : m
          400 | {"object": "error", "message": "m", "code": 400}                         | REJECTED   | DIE  | : m
          404 | {"error": "model not found"}                                             | REJECTED   | DIE  | : model not
          404 | {"detail": "Not Found"}                                                  | REJECTED   | DIE  | : Not Found
          301 | ``                                                                       | UNREACHABLE| DIE  | redirect
          408 | ``                                                                       | FAILED     | FAIL | 408
          409 | {}                                                                       | FAILED     | FAIL | 409
          500 | {"error": {"message": "m", "code": 500}}                                 | FAILED     | FAIL | : m
          502 | <h1>Bad Gateway</h1>                                                     | FAILED     | FAIL | Gateway
          504 | late                                                                     | UNKNOWN    | FAIL | late
          200 | <html>                                                                   | FAILED     | FAIL | <html>
          200 | {"error": {"message": "m"}}                                              | FAILED     | FAIL | : m
          200 | {"choices": []}                                                          | FAILED     | FAIL | choices
          200 | {"choices": [{"finish_reason": "length", "message": {"content": "a"}}]}  | UNUSABLE   | DIE  | cut off
          200 | {"choices": [{"finish_reason": "content_filter"}]}                       | UNUSABLE   | DIE  | filtered
          200 | {"choices": [{"finish_reason": "stop", "message": {"refusal": "No"}}]}   | UNUSABLE   | DIE  | refused: No
          200 | {"choices": [{"finish_reason": "abort", "message": {"content": "a"}}]}   | UNUSABLE   | FAIL | broke off
          200 | {"choices": [{"finish_reason": "stop", "message": {"content": null}}]}   | UNUSABLE   | FAIL | no text
          """)
  void eachReplyHasItsMeaning(int status, String body, Outcome outcome, Next next, String detail) {
    CallDecision decision = ReplyTable.judge(TEXT, reply(status, body));

    assertThat(decision.outcome()).isEqualTo(outcome);
    assertThat(decision.next()).isEqualTo(next);
    assertThat(decision.detail()).contains(detail).doesNotContain("0123456789");
    assertThat(decision.result()).isNull();
  }

  @Test
  void wholeReplyIsNotPassedOnIfAnyChoiceIsCutOff() {
    Prompt whole = new Prompt(Api.CHAT, TEXT.json(), new Prompt.Whole());
    String body = "{\"choices\": [{\"finish_reason\": \"stop\"}, {\"finish_reason\": \"length\"}]}";

    assertThat(ReplyTable.judge(whole, reply(200, body)).next()).isEqualTo(Next.DIE);
  }

  @Test
  void paidReplyIsKeptDespiteARepeatedKeyOrTextInParts() {
    String body =
        "{\"id\": 1, \"id\": 2, \"choices\": [{\"message\": {\"content\": [{\"text\": \"a\"}, {\"text\": \"b\"}]}}]}";

    assertThat(ReplyTable.judge(TEXT, reply(200, body)).result().bytes())
        .asString(UTF_8)
        .isEqualTo("\"ab\"");
  }

  @Test
  void waitComesInMillisecondsSecondsOrAsADateByTheServersClock() {
    assertThat(reply(429, "", "retry-after-ms", "250.5", "Retry-After", "9").retryAfter())
        .contains(Duration.ofMillis(251));
    assertThat(reply(429, "", "Retry-After", "9").retryAfter()).contains(Duration.ofSeconds(9));
    assertThat(
            reply(
                    429,
                    "",
                    "Retry-After",
                    "Mon, 01 Jan 2001 00:00:30 GMT",
                    "Date",
                    "Mon, 01 Jan 2001 00:00:00 GMT")
                .retryAfter())
        .contains(Duration.ofSeconds(30));
    assertThat(reply(429, "", "Retry-After", "soon").retryAfter()).isEmpty();
  }

  @Test
  void missingUsageIsUnknownAndNotFree() {
    Meter meter = meter(Map.of("m.inputPrice", "2.5", "m.outputPrice", "10"));
    Bill known =
        meter.bill(
            TEXT,
            Outcome.OK,
            reply(200, "{\"usage\": {\"input_tokens\": 1000, \"output_tokens\": 10}}"),
            true);

    assertThat(known.cost()).isEqualByComparingTo("0.0026");
    assertThat(meter.bill(TEXT, Outcome.OK, reply(200, "{}"), true))
        .isEqualTo(new Bill(Calls.UNKNOWN, Calls.UNKNOWN, Calls.UNKNOWN, null));
    assertThat(meter.bill(TEXT, Outcome.REJECTED, reply(400, "{}"), true).cost()).isZero();
  }

  @Test
  void reasoningThatIsOnlyInTheTotalIsBilledAsOutput() {
    String body =
        "{\"usage\": {\"prompt_tokens\": 30, \"completion_tokens\": 10, \"total_tokens\": 940}}";

    assertThat(meter(Map.of()).bill(TEXT, Outcome.OK, reply(200, body), true))
        .isEqualTo(new Bill(30, 910, 940, null));
  }

  private static Reply reply(int status, String body, String... headers) {
    Map<String, String> named = new HashMap<>();
    for (int i = 0; i < headers.length; i += 2) {
      named.put(headers[i].toLowerCase(Locale.ROOT), headers[i + 1]);
    }
    return new Reply(status, named, body, List.of(KEY));
  }

  private static Meter meter(Map<String, String> settings) {
    return new Meter(
        new PriceList(new CalleeSettings("m", SettingReader.of(List.of(settings)))), 0);
  }
}

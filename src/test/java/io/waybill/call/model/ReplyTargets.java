package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.CallDecision;
import io.waybill.call.CalleeSettings;
import io.waybill.call.wire.HttpUrl;
import io.waybill.call.wire.Reply;
import io.waybill.fuzz.Sample;
import io.waybill.fuzz.Target;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Head;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.runtime.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A model's replies and its settings, for the fuzzer. */
public final class ReplyTargets {
  private static final String KEY = "sk-a/key-of-some-length";

  public static final List<Target> ALL =
      List.of(
          Target.of(
              "model-reply",
              Target.WRITTEN,
              sample -> Target.unrefused(() -> reply(sample)),
              """
              /chat/completions
              schema
              200
              x-ratelimit-limit-requests=500
              x-request-id=r1

              {"choices":[{"finish_reason":"stop","message":{"refusal":null,"content":"<think>so</think> ```json {\\"n\\": 1}```"}}],
              "usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":12,"prompt_tokens_details":{"cached_tokens":3},"cost":0.01,"is_byok":true,"cost_details":{"upstream_inference_cost":1}}}""",
              """
              /messages
              text
              200
              anthropic-ratelimit-tokens-limit=8000

              {"content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn","usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":3}}""",
              """
              /responses
              line
              200

              {"status":"completed","incomplete_details":null,"output":[{"type":"message","content":[{"text":"Hi"}]}],"service_tier":"flex","usage":{"input_tokens":1,"output_tokens":2}}""",
              "/embeddings\ntext\n200\n\n{\"data\":[{\"embedding\":[0.5,-1e-3]}],\"usage\":{\"prompt_tokens\":1}}",
              """
              /chat/completions
              whole
              429
              retry-after=Thu, 31 Jan 2030 09:00:10 GMT
              date=Thu, 31 Jan 2030 09:00:00 GMT

              [{"error":{"code":429,"type":"org_spend_limit_exceeded","message":"The model m does not exist for sk-a/key-of-some-length"}}]""",
              "/chat/completions\ntext\n200\nretry-after-ms=20.5\n\n{\"error\":{\"code\":503,\"status\":1}}"),
          Target.of(
              "settings",
              Target.TYPED,
              ReplyTargets::settings,
              """
              waybill.model.default.url=https://x.openai.azure.com/openai/chat/completions/
              WAYBILL_MODEL_DEFAULT_KEY=k
              waybill.model.default.input-price=big=1.0E-4, *=2
              waybill.model.default.outputPrice=big=10, *=.6
              waybill.model.default.dailyBudget=5
              waybill.model.default.tokensPerMinute=1000
              waybill.model.default.batchDiscount=0.5
              waybill.model.default.api=responses
              WAYBILL_SERVICE_MY_OCR_URL=http://ocr
              waybill.service.pay.url=http://pay
              waybill.grace=30s"""));

  private static final class Fixed {
    static final SchemaFile SCHEMA =
        new SchemaFile(Json.MAPPER.valueToTree(Map.of("required", List.of("n"))));
    static final PriceList PRICES =
        new PriceList(
            new CalleeSettings(
                "m", SettingReader.of(List.of(Map.of("m.inputPrice", "1", "m.outputPrice", "2")))));
  }

  private ReplyTargets() {}

  private static CallDecision reply(Sample sample) {
    Api api =
        Apis.ofPath(
            sample.choice(
                List.of(
                    "/chat/completions",
                    "/messages",
                    "/responses",
                    "/embeddings",
                    "/completions",
                    "/moderations")));
    Prompt.Shape shape =
        switch (sample.choice(List.of("text", "schema", "line", "whole"))) {
          case "text" -> new Prompt.Text(null);
          case "schema" -> new Prompt.Text(Fixed.SCHEMA);
          case "line" -> new Prompt.BatchLine("a");
          default -> new Prompt.Whole();
        };
    Prompt prompt =
        new Prompt(api, api.probe(), api instanceof Api.ForSteps ? shape : new Prompt.Whole());
    int status = sample.choice(List.of(200, 204, 302, 400, 401, 404, 413, 429, 500, 503));
    Reply reply = new Reply(status, sample.pairs(), sample.text(), List.of(KEY));

    assertThat(ReplyTable.innerFootprint(prompt, reply)).isNotNegative();
    CallDecision decision = ReplyTable.judge(prompt, reply);
    String detail = Objects.toString(decision.detail(), "");
    assertThat(detail).doesNotContain(KEY).hasSizeLessThan(4000).isEqualTo(Texts.storable(detail));
    assertThat(decision.result() != null).isEqualTo(decision.next() == CallDecision.Next.RESULT);

    Bill bill = new Meter(Fixed.PRICES, 0.01).bill(prompt, decision.outcome(), reply, true);
    assertThat(List.of(bill.input(), bill.output(), bill.charged()))
        .allMatch(tokens -> tokens >= -1 && tokens <= Integer.MAX_VALUE);
    assertThat(Objects.requireNonNullElse(bill.cost(), BigDecimal.ZERO)).isNotNegative();
    Head head = reply.head();
    assertThat(head.requestLimit() + head.tokenLimit()).isNotNegative().isFinite();
    reply.retryAfter().ifPresent(wait -> assertThat(wait.toMillis()).isNotNegative());
    assertThat(api.endings(reply.json())).doesNotContainNull();
    return decision;
  }

  private static void settings(Sample sample) {
    SettingReader settings = SettingReader.of(List.of(sample.pairs())).checked();
    assertThat(settings.services()).doesNotHaveDuplicates();
    settings.grace().ifPresent(grace -> assertThat(grace.isNegative()).isFalse());
    ModelSettings model = new ModelSettings("default", settings);
    Prices prices = model.prices().of("big");
    assertThat(prices == null || prices.cost(2, 1, 0, 1).signum() >= 0).isTrue();
    if (model.missingServer().isEmpty()) {
      assertThat(HttpUrl.parse(model.url(Apis.CHAT).toString())).isPresent();
    }
  }
}

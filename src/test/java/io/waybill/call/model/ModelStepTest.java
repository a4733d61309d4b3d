package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Clock;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyShare;
import io.waybill.call.CallDecision;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.batch.BatchModel;
import io.waybill.call.batch.BatchServer;
import io.waybill.call.wire.Reply;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Head;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.calls.Target;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a step sends in each API, and what it makes of the reply. Nothing here sends a request. */
class ModelStepTest {
  private static final String SCHEMA = "{'required':['n']}";

  private final CamelContext context = new DefaultCamelContext();

  @TempDir Path folder;

  @BeforeEach
  void setUpModel() {
    set("m.url", "http://localhost:1").set("m.model", "small").set("m.key", "sk-1");
    set("m.inputPrice", "10").set("m.outputPrice", "100");
    set("m.cachedInputPrice", "1").set("m.cacheWritePrice", "20");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      chat      | {'model':'small','max_tokens':5,'messages':[{'role':'system','content':'S'},{'role':'user','content':'Q'}],'response_format':{'type':'json_schema','json_schema':{'name':'reply','strict':false,'schema':{'required':['n']}}}}
      responses | {'model':'small','max_output_tokens':5,'instructions':'S+','input':'Q','text':{'format':{'type':'json_schema','name':'reply','strict':false,'schema':{'required':['n']}}}}
      messages  | {'model':'small','max_tokens':5,'system':'S+','messages':[{'role':'user','content':'Q'}],'output_config':{'format':{'type':'json_schema','schema':{'required':['n']}}}}
      """)
  void textIsPutInTheWordsOfEachApi(String api, String sent) throws Exception {
    String withSchema =
        "S\\n\\nAnswer with nothing but a JSON value that matches this JSON Schema:\\n"
            + SCHEMA.replace("'", "\\'");

    assertThat(sent(call("api=" + api + "&system=S&maxTokens=5&schema=" + schema(SCHEMA), "'Q'")))
        .isEqualTo(json(sent.replace("S+", withSchema)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      api=messages                | 'Q'                                   | /messages         | {'model':'small','max_tokens':8192,'messages':[{'role':'user','content':'Q'}]}
      api=messages                | {'id':1,'messages':[]}                | /messages         | {'model':'small','max_tokens':8192,'messages':[]}
      api=messages                | {'max_tokens':9,'messages':[]}        | /messages         | {'model':'small','max_tokens':9,'messages':[]}
      api=responses               | {'input':'Q','instructions':'S'}      | /responses        | {'model':'small','input':'Q','instructions':'S'}
      api=responses               | {'previous_response_id':'r'}          | /responses        | {'model':'small','previous_response_id':'r'}
      api=embeddings              | {'input':'Q','input_type':'query'}    | /embeddings       | {'model':'small','input':'Q','input_type':'query'}
      api=embeddings&field.a=1    | 'Q'                                   | /embeddings       | {'model':'small','input':'Q','a':1}
      checkpoint=true             | {'id':1,'input':['Q'],'dimensions':2} | /embeddings       | {'model':'small','input':['Q'],'dimensions':2}
      checkpoint=true             | {'id':1,'messages':[],'model':'big'}  | /chat/completions | {'model':'big','messages':[]}
      api=messages                | {'custom_id':'a','url':'/v1/completions','body':{'prompt':'Q'}} | /completions | {'model':'small','prompt':'Q'}
      api=responses               | {'custom_id':'a','url':'/v1/moderations','body':{'input':'Q'}}  | /moderations | {'model':'small','input':'Q'}
      """)
  void bodyGoesToItsApiWithoutTheJobsId(String options, String body, String path, String sent)
      throws Exception {
    ModelStep.Prepared call = call(options, body);

    assertThat(call.request().post(UUID.randomUUID()).url())
        .hasToString("http://localhost:1/v1" + path);
    assertThat(sent(call)).isEqualTo(json(sent));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      checkpoint=true | {'model':'m','input':'hello','instructions':'be brief'} | api=responses or api=embeddings
      checkpoint=true | {'input':[{'role':'user','content':'hello'}]}           | api=responses or api=embeddings
      api=responses   | {'messages':[]}                                         | no request for api=responses
      fallback=claude | {'messages':[]}                                         | cannot fall back to claude, whose api is messages
      api=messages&fallback=other | {'messages':[]}                             | cannot fall back to other, whose api is chat
      """)
  void bodyThatWouldHaveToBeGuessedAtIsRefused(String options, String body, String advice) {
    set("claude.api", "messages");

    assertThatThrownBy(() -> call(options, body))
        .isInstanceOf(PermanentFailure.class)
        .hasMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      api=completions              | write chat, responses, embeddings or messages
      api=embeddings&system=S      | takes no system
      fallback=m                   | cannot fall back to itself
      fallback=a,a                 | would ask a twice
      fallback=a,                  | takes a name
      fallbackAfter=1s             | needs fallback=
      fallback=a&fallbackAfter=1   | fallbackAfter
      fallbacks=a                  | has no option fallbacks
      fallback=vectors             | whose api is embeddings
      fallback=claude&field.seed=1 | field.seed is not translated
      fallback=local&model=big     | set waybill.model.local.model
      """)
  void mistakenOptionIsRefusedByName(String options, String advice) {
    set("claude.api", "messages").set("vectors.api", "embeddings");
    set("local.url", "http://localhost:2");

    assertThatThrownBy(() -> call(options, "'Q'")).hasMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      api=chat&strict=true&SCHEMA                          | /response_format/json_schema/strict | true
      api=responses&strict=true&SCHEMA                     | /text/format/strict   | true
      api=chat&field.response_format={'type':'t'}&SCHEMA   | /response_format      | {'type':'t'}
      api=responses&field.text={'format':1}&SCHEMA         | /text                 | {'format':1}
      api=messages&field.output_config={'format':1}&SCHEMA | /output_config        | {'format':1}
      api=responses&system=S&field.instructions=F          | /instructions         | 'F\\n\\nS'
      api=messages&system=S&field.system=F                 | /system               | 'F\\n\\nS'
      api=messages&system=S&field.system=[1]               | /system               | [1,{'type':'text','text':'S'}]
      api=messages&maxCompletionTokens=5                   | /max_tokens           | 5
      """)
  void noOptionIsLostToAnotherThatFillsTheSameField(String options, String field, String value)
      throws Exception {
    String all = options.replace('\'', '"').replace("SCHEMA", "schema=" + schema(SCHEMA));

    assertThat(sent(call(all, "'Q'")).at(field)).isEqualTo(json(value));
  }

  @Test
  void whatOneModelWantsIsNotAssumedOfAnotherOnItsServer() {
    Quirks quirks = new Quirks(Set.of());

    quirks.learn(Prompt.probe(Apis.CHAT, "reasoning"), Set.of(Quirk.COMPLETION_TOKENS));

    assertThat(quirks.of(Prompt.probe(Apis.CHAT, "reasoning"))).contains(Quirk.COMPLETION_TOKENS);
    assertThat(quirks.of(Prompt.probe(Apis.CHAT, "plain"))).isEmpty();
  }

  @Test
  void keyIsWhatTheRouteAskedInItsReleasedFormWhateverIsSent() throws Exception {
    String described = "{'description':'D'}";
    String options = "system=S&maxTokens=5&schema=" + schema(described);
    for (String more : List.of("", "&api=responses", "&api=messages", "&fallback=other")) {
      ModelStep.Prepared call = call(options + more, "'Q'");

      assertThat(call.step().identity())
          .isEqualTo("model m /chat/completions text " + json(described));
      assertThat(Json.MAPPER.readTree(call.input()))
          .isEqualTo(
              json(
                  """
          {'model':'small','max_tokens':5,'messages':[{'role':'system','content':'S'},{'role':'user','content':'Q'}],
           'response_format':{'type':'json_schema','json_schema':{'name':'reply','strict':false,'schema':{'description':'D'}}}}"""));
    }
    ModelStep.Prepared object = call("api=embeddings", "{'id':1,'input':'Q'}");
    assertThat(object.step().identity()).isEqualTo("model m /embeddings whole");
    assertThat(Json.MAPPER.readTree(object.input()))
        .isEqualTo(json("{'id':1,'input':'Q','model':'small'}"));
  }

  @Test
  void descriptionsOfASchemaAreInThePrompt() throws Exception {
    JsonNode sent =
        sent(
            call(
                "system=S&schema=" + schema("{'properties':{'n':{'description':'legs'}}}"), "'Q'"));

    assertThat(sent.at("/messages/0/content").asText()).startsWith("S\n\n").contains("\"legs\"");
    assertThat(sent.at("/messages/1/content").asText()).isEqualTo("Q");
    assertThat(sent.has("response_format")).isTrue();
  }

  @Test
  void keyAloneGoesOnlyToTheProviderOfItsApi() throws Exception {
    set("m.url", "").set("claude.key", "sk-ant").set("claude.api", "messages");
    BatchServer claude =
        context
            .getComponent("waybill-model", ModelComponent.class)
            .batched(new Target("claude", ""), "/messages")
            .server();

    assertThat(claude.base()).hasToString("https://api.anthropic.com/v1");
    assertThat(claude.headers())
        .isEqualTo(Map.of("x-api-key", "sk-ant", "anthropic-version", "2023-06-01"));
    assertThatThrownBy(() -> call("api=messages", "'Q'"))
        .hasMessageContaining("set waybill.model.m.api");
    JsonNode toOpenAi = sent(call("maxTokens=5", "'Q'"));
    assertThat(toOpenAi.path("max_completion_tokens").asInt()).isEqualTo(5);
    assertThat(toOpenAi.has("max_tokens")).isFalse();
  }

  @Test
  void optionsAreLiteralAndAHeaderCanBeAdded() throws Exception {
    String system = "resource:file:{{x}}";
    var text =
        new ModelOptions.ForText(
            null, system, new SchemaFile(json(SCHEMA)), false, Json.MAPPER.createObjectNode());
    ModelStep.Prepared call =
        context
            .getComponent("waybill-model", ModelComponent.class)
            .step(
                new ModelOptions(
                    "m",
                    null,
                    "messages",
                    text,
                    true,
                    Map.of("anthropic-beta", "b"),
                    List.of(),
                    null,
                    null))
            .prepare(json("'Q'"), "");

    assertThat(sent(call).path("system").asText()).startsWith(system);
    assertThat(call.request().post(UUID.randomUUID()).headers())
        .containsEntry("anthropic-beta", "b");

    String other = Path.of(schema(SCHEMA)).toUri().toString();
    for (String keyword : List.of("$ref", "$schema")) {
      assertThatThrownBy(() -> new SchemaFile(Json.MAPPER.createObjectNode().put(keyword, other)))
          .hasMessageContaining("stands by itself");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      chat       | {'choices':[{'message':{'content':' <think>a\\nb</think>\\n\\nA'}}]}      | RESULT | "A"
      chat       | {'choices':[{'message':{'content':'A <think>b</think>'}}]}              | RESULT | "A <think>b</think>"
      chat       | {'choices':[{'message':{'content':'<think>and so'}}]}                   | FAIL   | no text
      embeddings | {'data':[{'embedding':[0.5,1]}]}                                        | RESULT | [0.5,1]
      embeddings | {'data':[{}]}                                                           | FAIL   | no text
      responses  | {'output':[{'type':'message','content':[{'refusal':'No'}]}]}            | DIE    | the model refused: No
      responses  | {'status':'incomplete','incomplete_details':{'reason':'max_output_tokens'}} | DIE | max_output_tokens
      responses  | {'status':'completed','output':[]}                                      | FAIL   | no text
      responses&maxTokens=3 | {'status':'completed','output':[{'type':'message','content':[{'text':'A'}]}],'usage':{'output_tokens':3}} | DIE | cut off
      responses&maxTokens=3 | {'status':'completed','output':[{'type':'message','content':[{'text':'A'}]}],'usage':{'output_tokens':2}} | RESULT | "A"
      responses&maxTokens=3 | {'status':'completed','output':[{'type':'message','content':[{'text':'A'}]}],'usage':{'output_tokens':4}} | RESULT | "A"
      responses  | {'output':[{'type':'message','phase':'commentary','content':[{'text':'So'}]},{'type':'message','content':[{'text':'A'}]}]} | RESULT | "A"
      messages   | {'stop_reason':'end_turn','content':[{'type':'other','text':'So'},{'type':'text','text':'A'}]} | RESULT | "A"
      messages   | {'stop_reason':'end_turn','content':[]}                                 | FAIL   | no text
      messages   | {'stop_reason':'stop_sequence','content':[{'type':'text','text':'A'},{'type':'text','text':'B'}]} | RESULT | "AB"
      messages   | {'stop_reason':'max_tokens','content':[{'type':'text','text':'A'}]}     | DIE    | cut off
      messages   | {'stop_reason':'model_context_window_exceeded','content':[]}            | DIE    | cut off
      messages   | {'stop_reason':'refusal','content':[]}                                  | DIE    | stop_reason refusal
      messages   | {'stop_reason':'pause_turn','content':[]}                               | FAIL   | broke off
      """)
  void replyIsJudgedInEachApi(String api, String body, Next next, String words) throws Exception {
    ModelStep.Prepared call = call("api=" + api, "'Q'");
    ReplyShare memory = new ReplyShare(new Clock());
    try (ReplyRoom room = new ReplyRoom(memory)) {
      CallDecision decision = call.request().judge(reply(body), room);

      assertThat(decision.next()).isEqualTo(next);
      if (next == Next.RESULT) {
        assertThat(decision.result().bytes()).asString(UTF_8).isEqualTo(words);
      } else {
        assertThat(decision.detail()).contains(words);
      }
    } finally {
      memory.end();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      messages  | {'usage':{'input_tokens':300,'cache_read_input_tokens':600,'cache_creation_input_tokens':100,'output_tokens':10}} | 410 | 0.0066
      responses | {'usage':{'input_tokens':1000,'input_tokens_details':{'cached_tokens':600},'output_tokens':10}} | 1050 | 0.0056
      chat      | {'service_tier':'flex','usage':{'prompt_tokens':1000,'completion_tokens':10}}    | 1050 | 0.0055
      chat      | {'service_tier':'default','usage':{'prompt_tokens':1000,'completion_tokens':10}} | 1050 | 0.011
      """)
  void billGoesByTheCacheAndTheTierInTheReply(String api, String body, long charged, String cost)
      throws Exception {
    Bill bill =
        call("api=" + api + "&maxTokens=50&field.service_tier=flex", "'Q'")
            .request()
            .bill(Outcome.OK, reply(body));

    assertThat(List.of(bill.input(), bill.output(), bill.charged()))
        .containsExactly(1000L, 10L, charged);
    assertThat(bill.cost()).isEqualByComparingTo(cost);
  }

  @Test
  void batchedReplyIsBilledAtTheDiscountWithNoRequest() throws Exception {
    set("m.batchDiscount", "0.25");
    BatchModel model =
        context
            .getComponent("waybill-model", ModelComponent.class)
            .batched(new Target("m", "small"), "/messages");
    Reply reply = reply("{'content':[],'usage':{'input_tokens':1000,'output_tokens':10}}");

    assertThat(model.bill(Outcome.OK, reply).cost()).isEqualByComparingTo("0.00825");
    assertThat(reply.head().requestId()).isEqualTo("req");
  }

  @Test
  void anthropicsLimitsAreReadAndItsUsualMaxTokensIsNotReserved() throws Exception {
    Map<String, String> headers =
        Map.of(
            "anthropic-ratelimit-requests-limit", "50", "anthropic-ratelimit-tokens-limit", "9000");

    assertThat(new Reply(200, headers, "", List.of()).head())
        .isEqualTo(new Head(200, null, 50, 9000));
    assertThat(call("api=messages", "'Q'").request().estimate().tokens()).isLessThan(300);
  }

  private ModelStepTest set(String setting, String value) {
    context.getPropertiesComponent().addInitialProperty("waybill.model." + setting, value);
    return this;
  }

  private ModelStep.Prepared call(String options, String body) throws IOException {
    return context
        .getEndpoint("waybill-model:m?" + options, ModelEndpoint.class)
        .steps()
        .get()
        .prepare(json(body), "");
  }

  private String schema(String text) throws IOException {
    return Files.writeString(folder.resolve("reply.json"), json(text).toString()).toString();
  }

  private static JsonNode sent(ModelStep.Prepared call) throws IOException {
    return Json.MAPPER.readTree(call.request().post(UUID.randomUUID()).body());
  }

  private static Reply reply(String body) throws IOException {
    return new Reply(200, Map.of("request-id", "req"), json(body).toString(), List.of());
  }

  private static JsonNode json(String singleQuoted) throws IOException {
    return Json.MAPPER.readTree(singleQuoted.replace('\'', '"'));
  }
}

package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.api.PermanentFailure;
import io.waybill.job.worker.Rate;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.component.properties.PropertiesComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings, options and bodies. Nothing here sends a request. */
class SetUpTest {
  private final CamelContext context = new DefaultCamelContext();

  @ParameterizedTest
  @CsvSource({
    "dailyBudjet, 5, is not a setting",
    "dailyBudget, 5, inputPrice",
    "inputPrice, 2.5, outputPrice",
    "inputPrice, '2,50', such as 2.50",
    "inputPrice, 'big=2, 3', a list such as",
    "cachedInputPrice, big=1, for each model",
    "requestsPerMinute, 0, above zero",
    "probeInterval, 30, such as 500ms",
    "key, a secret, no key has",
    "url, localhost:8000/secret, must look like",
    "url, http://me:secret@localhost/v1, no user or password",
  })
  void mistakenSettingIsRefusedWithoutItsSecret(String setting, String value, String advice) {
    assertThatThrownBy(() -> settings(setting, value))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("secret");
  }

  @Test
  void everyPriceInAListMayHaveDecimals() {
    context
        .getPropertiesComponent()
        .addInitialProperty("waybill.model.m.outputPrice", "a=1,b=2,*=3");

    PriceList prices = settings("inputPrice", "a=2.50, b=1.0E-4, *=0.15").prices();

    assertThat(prices.of("a").input()).isEqualByComparingTo("2.5");
    assertThat(prices.of("b").input()).isEqualByComparingTo("0.0001");
    assertThat(prices.of("other").input()).isEqualByComparingTo("0.15");
  }

  @Test
  void keyAloneMeansOpenAiWhichNeedsAModel() {
    ModelSettings settings = settings("key", "sk-1");

    assertThat(settings.url(Apis.CHAT)).hasToString("https://api.openai.com/v1/chat/completions");
    assertThat(settings.missing("", true))
        .contains("set waybill.model.m.model to the model's name");
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', true",
    "'', http://localhost:1/v1, true",
    "https://api.openai.com, '', true",
    "http://LOCALHOST:1, http://localhost:1/v1, true",
    "http://localhost:1/v1, '', false",
    "http://api.openai.com/v1, '', false",
    "http://localhost:2/v1, http://localhost:1/v1, false",
    "https://api.openai.com/v1, http://localhost:1/v1, false",
  })
  void openAiKeyIsOnlyForTheServerOfItsOwnVariables(String url, String baseUrl, boolean sent) {
    PropertiesComponent properties = new PropertiesComponent();
    properties.setEnvironmentVariableMode(PropertiesComponent.ENVIRONMENT_VARIABLES_MODE_NEVER);
    properties.addInitialProperty("waybill.model.default.url", url);
    properties.addInitialProperty("OPENAI_BASE_URL", baseUrl);
    properties.addInitialProperty("OPENAI_API_KEY", "sk-1");
    context.setPropertiesComponent(properties);
    assertThat(new ModelSettings("default", SettingReader.of(context)).key())
        .isEqualTo(sent ? "sk-1" : null);

    properties.addInitialProperty("waybill.model.default.key", "own");
    assertThat(new ModelSettings("default", SettingReader.of(context)).key()).isEqualTo("own");
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost:1, http://localhost:1/v1/chat/completions",
    "https://r.openai.azure.com, https://r.openai.azure.com/openai/v1/chat/completions",
    "https://r.services.ai.azure.com/openai/, https://r.services.ai.azure.com/openai/v1/chat/completions",
    "http://my_model:8000, http://my_model:8000/v1/chat/completions",
    "http://localhost:1/openai/v1/, http://localhost:1/openai/v1/chat/completions",
    "http://localhost:1/v1/chat/completions, http://localhost:1/v1/chat/completions",
    "http://localhost:1/v1?api-version=preview, http://localhost:1/v1/chat/completions?api-version=preview",
  })
  void urlWorksAsPeopleTypeIt(String typed, String used) throws Exception {
    assertThat(settings("url", typed).url(Apis.CHAT)).hasToString(used);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "[1]",
        "{\"prompt\": \"hi\"}",
        "{\"custom_id\": \"a\", \"url\": \"/v1/responses\", \"body\": {\"background\": true}}",
        "{\"messages\": [], \"stream\": true}",
        "{\"custom_id\": \"a\", \"url\": \"/v1/chat/completions\"}",
        "{\"custom_id\": \"a\", \"method\": \"DELETE\", \"url\": \"/v1/embeddings\", \"body\": {}}",
        "{\"custom_id\": \"a\", \"url\": \"http://localhost:1/v1/embeddings\", \"body\": {}}",
        "{\"custom_id\": \"a\", \"url\": \"/v1/embeddings/../files\", \"body\": {}}",
      })
  void bodyThatCanBeNoRequestIsAPermanentFailure(String json) throws Exception {
    JsonNode body = Json.MAPPER.readTree(json);

    assertThatThrownBy(() -> new Prompts(null, ModelOptions.ForText.NONE).read(body))
        .isInstanceOf(PermanentFailure.class);
  }

  @Test
  void batchLineWithAnInputOfItsOwnIsStillABatchLine() {
    JsonNode line =
        Json.MAPPER.valueToTree(
            Map.of(
                "custom_id",
                "a",
                "input",
                "note",
                "url",
                "/v1/chat/completions",
                "body",
                Map.of("n", 1)));

    Prompt prompt = new Prompts(null, ModelOptions.ForText.NONE).read(line).prompt();

    assertThat(prompt.api()).isEqualTo(Apis.CHAT);
    assertThat(prompt.json()).hasToString("{\"n\":1}");
  }

  @Test
  void mistypedOptionIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> context.getEndpoint("waybill-model:m?max_tokens=5"))
        .hasMessageContaining("has no option max_tokens; the options are prompt, system, model");
  }

  @Test
  void rawSystemPromptInYamlArrivesAsItWasTyped() throws Exception {
    String yaml =
        """
        - route:
            from:
              uri: direct:in
              steps:
                - to:
                    uri: waybill-model:m
                    parameters:
                      system: "RAW(C++ & Java: 50% each? a=b #1 (ü))"
        """;
    try (context) {
      PluginHelper.getRoutesLoader(context)
          .loadRoutes(ResourceHelper.fromString("r.camel.yaml", yaml));
      context.start();

      assertThat(context.getEndpoints())
          .filteredOn(ModelEndpoint.class::isInstance)
          .extracting(endpoint -> ((ModelEndpoint) endpoint).getSystem())
          .containsExactly("C++ & Java: 50% each? a=b #1 (ü)");
    }
  }

  @Test
  void rateIsACountAndAPeriod() {
    assertThat(Rate.parse("rate", "100/1m")).isEqualTo(new Rate(100, Duration.ofMinutes(1)));
    assertThat(Rate.parse("rate", "5 / s")).isEqualTo(new Rate(5, Duration.ofSeconds(1)));
    for (String mistake : new String[] {"100", "0/1m", "5/0s", "5/60", "5/week"}) {
      assertThatThrownBy(() -> Rate.parse("rate", mistake)).isInstanceOf(BadInput.class);
    }
  }

  private ModelSettings settings(String setting, String value) {
    context.getPropertiesComponent().addInitialProperty("waybill.model.m." + setting, value);
    return new ModelSettings("m", SettingReader.of(context).checked());
  }

  @Test
  void systemFileThatIsEmptiedWhileItIsSavedIsNotUsed(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("a b.txt"), "old");
    ModelEndpoint endpoint = context.getEndpoint("waybill-model:m", ModelEndpoint.class);
    endpoint.setSystem("resource:file:" + file);
    FileBackedValue<ModelStep> steps = endpoint.steps();

    Files.writeString(file, "");
    assertThat(steps.get().prepare(TextNode.valueOf("a"), "").input())
        .asString(UTF_8)
        .contains("old");
    Files.writeString(file, "newer");
    assertThat(steps.get().prepare(TextNode.valueOf("a"), "").input())
        .asString(UTF_8)
        .contains("newer");
  }
}

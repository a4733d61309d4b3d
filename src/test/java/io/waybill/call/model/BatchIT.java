package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.runtime.text.Json;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Batch file from start to end, with the jar, the shipped route and no code. */
class BatchIT extends ModelRig {
  @Test
  void batchFileWaitsOutABadKeyAndComesBackInTheBatchFormatWithItsCost(@TempDir Path folder)
      throws Exception {
    Jar jar =
        jar()
            .withEnv("WAYBILL_MODEL_DEFAULT_INPUT_PRICE", "2")
            .withEnv("WAYBILL_MODEL_DEFAULT_OUTPUTPRICE", "10")
            .withEnv("WAYBILL_MODEL_DEFAULT_PROBE_INTERVAL", "500ms");
    Path requests =
        Files.write(
            folder.resolve("requests.jsonl"),
            List.of(batchLine("a", "hi"), batchLine("b", "bad"), batchLine("c", "cut")));
    server.answer(request -> StandIn.error(401, "invalid_api_key", "Incorrect key: " + KEY));
    // A container's name, which no name server is asked for.
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost my_model\n");
    Child worker =
        batchWorker(
            jar.withEnv("OPENAI_BASE_URL", server.url().replace("127.0.0.1", "my_model"))
                .withJvmOption("-Djdk.net.hosts.file=" + hosts)
                .withJvmOption("-Dorg.slf4j.simpleLogger.log.org.apache.hc=trace")
                .withJvmOption("-Dorg.slf4j.simpleLogger.log.io.waybill=trace"),
            folder);
    Child submit = rig.closeLater(jar.start("submit", rig.queue, requests.toString(), "--wait"));
    submit.awaitOutput(
        "waiting, but model default (small) is paused (key refused): HTTP 401: Incorrect key: ***");
    assertThat(jar.run("status").orFail())
        .containsPattern(
            "model default \\(small\\): paused \\(key\\) since \\S+Z, next try \\S+Z: HTTP 401");

    server.answer(
        request ->
            switch (request.prompt()) {
              case "bad" -> StandIn.error(400, "context_length_exceeded", "Too long");
              case "cut" -> StandIn.chat("half", "length");
              case "Hi" -> StandIn.chat("Hello", "stop", 0, 0);
              default -> StandIn.echo(request);
            });
    assertThat(submit.awaitExit().code()).isEqualTo(1);

    String out = jar.run("results", rig.queue, "--batch").orFail();
    JsonNode lines = Json.MAPPER.readTree("[" + out.strip().replace('\n', ',') + "]");
    assertThat(lines.findValuesAsText("custom_id")).containsExactly("a", "b", "c");
    assertThat(lines.get(0).fieldNames())
        .toIterable()
        .containsExactly("id", "custom_id", "response", "error");
    assertThat(lines.at("/0/response/status_code").asInt()).isEqualTo(200);
    assertThat(lines.at("/0/response/body/choices/0/message/content").asText()).isEqualTo("re: hi");
    assertThat(lines.at("/1/response").isNull()).isTrue();
    assertThat(lines.at("/1/error/message").asText())
        .contains("HTTP 400: Too long (request id req_");
    assertThat(lines.at("/2/response/body/choices/0/finish_reason").asText()).isEqualTo("length");
    assertThat(jar.run("show", rig.queue, "a").orFail())
        .containsPattern("default \\(small\\) +ok +200 +\\d+ +100 +20 +0.0004 +0 +req_");
    assertThat(jar.run("usage", rig.queue, "--since", "1h").orFail())
        .containsPattern("default \\(small\\) +" + server.count() + " +0 +200 +40 +0.0008 ");
    assertThat(worker.out() + worker.err())
        .contains("is paused", "DEBUG MainClientExec")
        .doesNotContain(KEY);
  }
}

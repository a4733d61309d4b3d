package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Route, prompt and schema files, in a worker whose locale is ASCII. */
class EncodingIT extends ModelRig {
  @TempDir Path folder;

  @Test
  void utf8FilesReachTheModelAndTheLogUnchanged() throws Exception {
    server.answer(request -> StandIn.chat("\"ñ\"", "stop"));
    writeFiles();
    Child worker = start();
    worker.awaitOutput("is being consumed");

    rig.publish("a", "1");

    rig.awaitState("a", "done");
    assertThat(server.seen().get(0).prompt()).isEqualTo("café größe");
    assertThat(server.seen().get(0).json().at("/messages/0/content").asText()).isEqualTo("naïve");
    assertThat(worker.err()).contains("café größe");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.camel.yaml", "system.txt", "schema.json"})
  void otherBytesAreRefusedWithTheFilesName(String name) throws Exception {
    writeFiles();
    Path file = folder.resolve(name);
    Files.writeString(file, Files.readString(file).substring(1), ISO_8859_1);

    Child worker = start();

    worker.awaitOutput("waybill: ");
    assertThat(worker.awaitCode()).isEqualTo(2);
    assertThat(worker.err()).hasLineCount(1).contains(name + " is not UTF-8");
  }

  private void writeFiles() throws Exception {
    Files.writeString(folder.resolve("user.txt"), "größe");
    Files.writeString(folder.resolve("system.txt"), "\uFEFFnaïve");
    Files.writeString(folder.resolve("schema.json"), "\uFEFF{\"const\": \"ñ\"}");
    Files.writeString(
        folder.resolve("a.camel.yaml"),
        """
        \uFEFF- from:
            uri: waybill:QUEUE
            steps:
              - setBody: {simple: "resource:file:DIR/user.txt"}
              - setBody: {simple: "café ${body}"}
              - log: "${body}"
              - to: waybill-model:default?system=resource:file:DIR/system.txt&schema=DIR/schema.json
        """
            .replace("DIR", folder.toString())
            .replace("QUEUE", rig.queue));
  }

  private Child start() {
    return rig.closeLater(jar().withEnv("LC_ALL", "C").start("run", "--routes", folder.toString()));
  }
}

package io.waybill.example;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The shipped examples, with only their queues renamed. The demo runs the YAML summaries route. */
class ExamplesIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void summaryIsStoredOnlyWhileTheRightHolds() throws IOException {
    rig.db.execute(Files.readString(Examples.FOLDER.resolve("entitlements/schema.sql")));
    rig.db.execute(
        "insert into document_right values ('o''neil', 'a.txt', 'infinity'), ('o''neil', 'b.txt', now())");
    Examples.start(rig, "entitlements/entitled-summaries.camel.yaml", "entitled-summaries");

    for (String name : List.of("a.txt", "b.txt")) {
      rig.submit(
          name, "{\"account\":\"o'neil\",\"name\":\"" + name + "\",\"text\":\"Bees make honey.\"}");
    }

    rig.awaitState("a.txt", "done");
    rig.awaitState("b.txt", "dead");
    assertThat(rig.job("b.txt", "error")).contains("o'neil has no valid right to b.txt");
    assertThat(rig.db.column("select job || ' ' || summary from document_summary"))
        .containsExactly("a.txt Bees make honey.");
  }

  @Test
  void droppedFileIsPostedToTheService(@TempDir Path inbox) throws IOException {
    HttpServer service =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext(
        "/shout",
        call -> {
          try (call) {
            byte[] reply =
                new String(call.getRequestBody().readAllBytes(), UTF_8)
                    .toUpperCase(Locale.ROOT)
                    .getBytes(UTF_8);
            call.sendResponseHeaders(200, reply.length);
            call.getResponseBody().write(reply);
          }
        });
    service.start();
    rig.closeLater(() -> service.stop(0));
    Files.writeString(inbox.resolve("note.txt"), "héllo");
    rig.set("inbox.folder", inbox.toString())
        .set("inbox.url", "http://127.0.0.1:" + service.getAddress().getPort() + "/shout");

    var worker = Examples.start(rig, "inbox/inbox.camel.yaml", "inbox");

    eventually(
        () ->
            assertThat(new Cli(rig).run("results", rig.queue).out())
                .contains("note.txt@", "\"HÉLLO\""));
    eventually(() -> assertThat(inbox.resolve(".done/note.txt")).exists());
    worker.close();
  }

  @Test
  void pipelineStoresOneDigestOfADocumentsParts() throws IOException {
    rig.db.execute(Files.readString(Examples.FOLDER.resolve("pipeline/schema.sql")));
    StubService model = rig.closeLater(new StubService());
    model.answer(ExamplesIT::quoteOrEmbed);
    rig.set("waybill.model.default.url", model.origin()).set("waybill.model.default.model", "m");
    rig.set("waybill.model.embeddings.url", model.origin());
    Examples.start(
        rig,
        "pipeline/pipeline.camel.yaml",
        Map.of("pipeline-documents", rig.queue, "pipeline-parts", rig.anotherQueue()),
        getClass().getClassLoader());
    String text = "p\r\n\r\n".repeat(10) + "it's ${body} {{x}}";

    String submit = "select waybill.submit(?, ?, jsonb_build_object('name', ?, 'text', ?))";
    rig.db.column(submit, rig.queue, "a", "a, b.txt", text);
    rig.db.column(submit, rig.queue, "empty", "empty.txt", "");
    rig.awaitState("a", "done");
    rig.awaitState("empty", "done");

    String part = "Summarise this in two sentences: ";
    String summary =
        "Combine these summaries into one: ["
            + part
            + "p\n\n".repeat(9)
            + "p, "
            + part
            + "it's ${body} {{x}}]";
    assertThat(rig.job("a", "result #>> '{}'")).isEqualTo(summary);
    assertThat(
            rig.db.column(
                "select summary || embedding from document_digest where name = 'a, b.txt'"))
        .containsExactly(summary + "[0.25, -0.00000015]");
    assertThat(model.seen()).as("two parts, and two calls for each document").hasSize(6);
  }

  private static StubService.Answer quoteOrEmbed(StubService.Seen request) {
    return request.uri().endsWith("/embeddings")
        ? StubService.Answer.of(200, "{\"data\": [{\"embedding\": [0.25, -1.5e-7]}]}")
        : Examples.quote(request);
  }
}

package io.waybill.example;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The shipped examples, with only their queues renamed. The demo runs the YAML summaries route. */
class ExamplesIT {
  private static final Path EXAMPLES = Path.of("routes", "examples");

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void summaryIsStoredOnlyWhileTheRightHolds() throws IOException {
    rig.db.execute(Files.readString(EXAMPLES.resolve("entitlements/schema.sql")));
    rig.db.execute(
        "insert into document_right values ('o''neil', 'a.txt', 'infinity'), ('o''neil', 'b.txt', now())");
    start("entitlements/entitled-summaries.camel.yaml", "entitled-summaries");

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

    var worker = start("inbox/inbox.camel.yaml", "inbox");

    eventually(
        () ->
            assertThat(new Cli(rig).run("results", rig.queue).out())
                .contains("note.txt@", "\"HÉLLO\""));
    eventually(() -> assertThat(inbox.resolve(".done/note.txt")).exists());
    worker.close();
  }

  private Application start(String file, String queue) throws IOException {
    String yaml =
        Files.readString(EXAMPLES.resolve(file))
            .replace("waybill:" + queue, "waybill:" + rig.queue);
    return rig.closeLater(
        Application.start(
            rig.settings(),
            getClass().getClassLoader(),
            List.of(ResourceHelper.fromString(file, yaml)),
            List.of()));
  }
}

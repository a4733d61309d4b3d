package io.waybill.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.app.RouteFolder;
import io.waybill.app.UserCode;
import io.waybill.cli.Cli;
import io.waybill.support.ReservedPort;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The recipes' commands and output, taken from their pages. A worker in this JVM takes the place of
 * {@code waybill dev}. The Python library's tests run the pages' functions.
 */
class RecipePagesIT {
  /** The pages' queues have fixed names, and the broker is shared. */
  private static final String VIRTUAL_HOST = Servers.uniqueName("recipes");

  private static final Pattern DEV = Pattern.compile("waybill dev --routes (\\S+) &");

  @RegisterExtension final Rig rig = new Rig();
  @TempDir Path folder;

  private final Map<String, Integer> ports = new HashMap<>();
  private Reader reader;

  @BeforeAll
  static void addVirtualHost() {
    String user = URI.create(Servers.shared().amqpUrl()).getUserInfo().split(":", 2)[0];
    Servers.shared().rabbitmqctl("add_vhost", VIRTUAL_HOST);
    Servers.shared().rabbitmqctl("set_permissions", "-p", VIRTUAL_HOST, user, ".*", ".*", ".*");
  }

  @AfterAll
  static void deleteVirtualHost() {
    Servers.shared().rabbitmqctl("delete_vhost", VIRTUAL_HOST);
  }

  @BeforeEach
  void setUpTheTerminal() throws Exception {
    for (String name : List.of("routes", "README.md")) {
      Files.createSymbolicLink(folder.resolve(name), Path.of(name).toAbsolutePath());
    }
    String broker = URI.create(Servers.shared().amqpUrl()).resolve("/" + VIRTUAL_HOST).toString();
    rig.set("waybill.amqp.url", broker).set("waybill.keepSteps", "true");
    reader =
        rig.closeLater(
            new Reader(
                folder,
                Map.of("STAND_IN_BATCH_SECONDS", "0"),
                () -> new Cli(broker, rig.db.url()),
                this::startWorker));

    PrintStream log = System.err;
    var file = new FileOutputStream(reader.screen().toFile(), /* append= */ true);
    System.setErr(rig.closeLater(new PrintStream(file, /* autoFlush= */ true, UTF_8)));
    rig.closeLater(() -> System.setErr(log));

    String recipes = page("recipes/recipes.md");
    reader.follow(recipes.substring(0, recipes.indexOf("## When you have finished")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "half-price",
        "fallback-model",
        "approval",
        "customers",
        "typed-step",
        "http-step",
        "webhook",
        "batch-file"
      })
  void readerSeesWhatTheRecipeShows(String recipe) throws Exception {
    reader.follow(page("recipes/" + recipe + ".md"));
  }

  @Test
  void javaAgentWritesItsFileOnceApproved() throws Exception {
    String page = page("recipes/agent.md");

    reader.follow(page.substring(page.indexOf("## In Java")));

    assertThat(folder.resolve("notes/summary.md")).hasContent("A stand-in summary.");
  }

  @Test
  void routeOfRouteOrFunctionSendsItsAnswer() throws Exception {
    String page = page("start/route-or-function.md");

    reader.follow(page.substring(0, page.indexOf("### The function")));
  }

  @Test
  void readmesRouteSendsOnlyTheApprovedDraft() throws Exception {
    String readme = Files.readString(Path.of("README.md"));
    String route = readme.split("```yaml\n", 2)[1].split("```", 2)[0];
    Path file = folder.resolve("readme.camel.yaml");
    Files.writeString(
        file, withFreePorts(route.replace("https://desk.example.com", "http://127.0.0.1:8099")));
    reader.follow(
        """
        ```sh
        waybill dev --routes %s &
        echo '{"id": "no", "text": "No?"} {"id": "yes", "text": "Yes?"}' | waybill submit replies
        waybill signal replies no approval false
        waybill signal replies yes approval true
        waybill results replies
        ```

        ```text
        {"id":"no","result":"(a reply to: Draft a reply to: No?)"}
        {"id":"yes","result":{"accepted":true}}
        ```
        """
            .formatted(file));

    assertThat(Files.readAllLines(reader.screen()))
        .filteredOn(line -> line.startsWith("POST"))
        .containsExactly("POST /send \"(a reply to: Draft a reply to: Yes?)\"");
  }

  private boolean startWorker(String command) throws Exception {
    Matcher dev = DEV.matcher(command);
    if (!dev.matches()) {
      return false;
    }
    reader.type("env > .environment");
    for (String line : Files.readAllLines(folder.resolve(".environment"))) {
      if (line.matches("(WAYBILL_MODEL|OPENAI|DESK|WORDS|WEBHOOK|AGENT)_\\w+=.*")) {
        String[] variable = line.split("=", 2);
        String property = variable[0].toLowerCase(Locale.ROOT).replace('_', '.');
        rig.set(property.replace(".price", "Price"), variable[1]);
      }
    }
    Path routes = Path.of(dev.group(1));
    rig.closeLater(
        Application.start(
            rig.settings(), UserCode.loader(null, routes), RouteFolder.read(routes), List.of()));
    return true;
  }

  private String page(String name) throws IOException {
    return withFreePorts(Files.readString(Path.of("docs", name)));
  }

  private String withFreePorts(String text) {
    return Pattern.compile("\\b80\\d\\d\\b")
        .matcher(text)
        .replaceAll(port -> ports.computeIfAbsent(port.group(), unused -> freePort()).toString());
  }

  private int freePort() {
    return rig.closeLater(new ReservedPort()).number();
  }
}

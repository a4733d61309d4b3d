package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.Settings;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** A RabbitMQ and a PostgreSQL of the demo's own, run by {@code bin/services}. */
final class PrivateServers implements AutoCloseable {
  private final Home home;
  private final Path folder;
  private boolean kept;

  PrivateServers(Home home) throws IOException {
    if (!Files.exists(home.script("services"))) {
      throw new BadInput(
          "the demo needs "
              + home.script("services")
              + "; run it from a checkout or an unpacked archive");
    }
    this.home = home;
    this.folder = Files.createTempDirectory("waybill-demo-");
  }

  /** Starts them, and gives settings that name them whatever the user's own say. */
  Settings start() throws IOException, InterruptedException {
    finish(script("up").start());
    Process env = script("env").redirectOutput(ProcessBuilder.Redirect.PIPE).start();
    Properties exports = new Properties();
    exports.load(
        new StringReader(
            new String(env.getInputStream().readAllBytes(), UTF_8).replace("export ", "")));
    finish(env);
    return Settings.of(
        Map.of(
            "waybill.amqp.url", exports.getProperty("WAYBILL_AMQP_URL"),
            "waybill.db.url", exports.getProperty("WAYBILL_DB_URL")));
  }

  /** Leaves them running. */
  void keep() {
    kept = true;
  }

  /** The shell command that does {@code verb} to these servers. */
  String command(String verb) {
    return "WAYBILL_SERVICES_DIR="
        + Words.quoted(folder)
        + " "
        + home.command("services")
        + " "
        + verb;
  }

  @Override
  public void close() throws IOException {
    if (!kept) {
      // A second Ctrl-C reaches this child too, and must not leave half of the servers running.
      script("down")
          .command(
              "bash",
              "-c",
              "trap '' INT TERM HUP; exec bash \"$0\" down",
              home.script("services").toString())
          .start()
          .onExit()
          .join();
    }
  }

  private ProcessBuilder script(String verb) {
    ProcessBuilder builder =
        new ProcessBuilder("bash", home.script("services").toString(), verb)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("WAYBILL_SERVICES_DIR", folder.toString());
    return builder;
  }

  private static void finish(Process script) throws InterruptedException {
    try {
      if (script.waitFor() != 0) {
        throw ServerFailure.refusal("the demo's servers did not start", null);
      }
    } finally {
      script.destroy();
      script.onExit().join();
    }
  }
}

package io.waybill.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.cli.output.Words;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A RabbitMQ and a PostgreSQL of a command's own, run by {@code bin/services}. */
public final class PrivateServers implements AutoCloseable {
  private final Home home;
  private final Path folder;
  private final @Nullable Process holder;
  private boolean kept;

  private PrivateServers(Home home, Path folder, boolean lasting) throws IOException {
    this.home = home;
    this.folder = folder;
    this.holder =
        lasting ? script("hold").redirectOutput(ProcessBuilder.Redirect.PIPE).start() : null;
    if (holder != null) {
      // Until it answers, another command that ends could stop the servers under this one.
      var unused = holder.getInputStream().read();
    }
  }

  /** Servers that are removed with their data at the end. */
  public static PrivateServers temporary(Home home) throws IOException {
    return new PrivateServers(
        checked(home), Files.createTempDirectory("waybill-demo-"), /* lasting= */ false);
  }

  /** Servers that commands share. They stop when the last one ends, and the ledger stays. */
  public static PrivateServers lasting(Home home, Path folder) throws IOException {
    return new PrivateServers(checked(home), folder, /* lasting= */ true);
  }

  private static Home checked(Home home) {
    if (!Files.exists(home.script("services"))) {
      throw new BadInput(
          "private servers need "
              + home.script("services")
              + "; run this from a checkout or an unpacked archive");
    }
    return home;
  }

  /** Where their data lies, once they have started. */
  public Path data() throws IOException {
    return folder.resolve("data").toRealPath();
  }

  /** Starts them, and gives the settings that name them. */
  public Map<String, String> start() throws IOException, InterruptedException {
    finish(script("up").start());
    Process env = script("env").redirectOutput(ProcessBuilder.Redirect.PIPE).start();
    Properties exports = new Properties();
    exports.load(
        new StringReader(
            new String(env.getInputStream().readAllBytes(), UTF_8).replace("export ", "")));
    finish(env);
    return Map.of(
        "waybill.amqp.url", exports.getProperty("WAYBILL_AMQP_URL"),
        "waybill.db.url", exports.getProperty("WAYBILL_DB_URL"));
  }

  /** Leaves them running. */
  public void keep() {
    kept = true;
  }

  /** The shell command that does {@code verb} to these servers. */
  public String command(String verb) {
    return "WAYBILL_SERVICES_DIR="
        + Words.quoted(folder)
        + " "
        + Words.quoted(home.script("services"))
        + " "
        + verb;
  }

  @Override
  public void close() throws IOException {
    if (holder != null) {
      holder.getOutputStream().close();
      holder.onExit().join();
    } else if (!kept) {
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
        throw ServerFailure.refusal("the private servers did not start", null);
      }
    } finally {
      script.destroy();
      script.onExit().join();
    }
  }
}

package io.waybill.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A stock Karaf that listens on no port and has no repository, driven through its console. */
final class Karaf implements AutoCloseable {
  private static final Path ARCHIVE = Path.of("target", "karaf", "apache-karaf.tar.gz");
  private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

  private static final Pattern RECONFIGURING =
      Pattern.compile("\"activator-|felix\\.cm\\.impl\\.ConfigurationManager|ConfigInstaller");

  private final Path home;
  private final Path screen;
  private final Process process;
  private final PrintStream keyboard;
  private int commands;

  Karaf(Path home, Map<String, String> environment) throws IOException {
    this.home = home;
    this.screen = home.resolve("console.txt");
    Child.run(
            List.of(
                "tar", "xzf", ARCHIVE.toString(), "--strip-components=1", "-C", home.toString()),
            Map.of())
        .orFail();
    Path features = file("etc/org.apache.karaf.features.cfg");
    Files.writeString(
        features, Files.readString(features).replaceAll("(?m)^ *(ssh|management)/.*\\R", ""));
    append(
        "etc/org.ops4j.pax.url.mvn.cfg",
        "org.ops4j.pax.url.mvn.offline=true\norg.ops4j.pax.url.mvn.localRepository="
            + file("empty-repository"));
    append("etc/custom.properties", "karaf.shutdown.port=-1");

    ProcessBuilder builder = new ProcessBuilder(file("bin/karaf").toString());
    builder.environment().keySet().removeIf(name -> name.matches("(WAYBILL|OTEL)_.*"));
    builder.environment().putAll(environment);
    builder.environment().put("JAVA_HOME", JAVA_HOME.toString());
    builder.environment().put("KARAF_EXEC", "exec");
    // The last option lets a collection clear soft references, which are caches and no leak.
    builder
        .environment()
        .put(
            "EXTRA_JAVA_OPTS",
            "-Duser.home="
                + home
                + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:SoftRefLRUPolicyMSPerMB=0");
    process = builder.redirectErrorStream(true).redirectOutput(screen.toFile()).start();
    keyboard = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /**
   * At its first start Karaf restarts its own services as their settings arrive. A kar that is
   * deployed meanwhile may not be installed, or its removal may be missed.
   */
  void awaitStart() {
    awaitLog("Registering FeatureDeploymentListener", 1);
    await("its services to settle", () -> !RECONFIGURING.matcher(jcmd("Thread.print")).find());
  }

  Path file(String name) {
    return home.resolve(name);
  }

  void append(String name, String lines) throws IOException {
    Files.writeString(file(name), "\n" + lines + "\n", StandardOpenOption.APPEND);
  }

  /** Moves it in, so that Karaf never sees half a file. */
  void deploy(Path artifact) throws IOException {
    Path copy = Files.copy(artifact, file("incoming"));
    Files.move(
        copy, file("deploy").resolve(artifact.getFileName()), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Types a command, and returns without waiting for it. */
  void type(String command) {
    keyboard.println(command);
  }

  /** Types a command, and returns what the console showed until it had ended. */
  String shell(String command) {
    int from = read(screen).length();
    commands++;
    type(command);
    // The quotes keep the console's echo of this line from looking like its output.
    type("echo 'end of' " + commands);
    await(command, () -> read(screen).contains("end of " + commands));
    return read(screen).substring(from);
  }

  String log() {
    return read(file("data/log/karaf.log"));
  }

  void awaitLog(String text, int times) {
    await(text + " in the log", () -> log().split(text, -1).length > times);
  }

  String jcmd(String... command) {
    String jcmd = JAVA_HOME.resolve("bin/jcmd").toString();
    return Child.run(
            List.of(jcmd, Long.toString(process.pid()), String.join(" ", command)), Map.of())
        .orFail();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void await(String what, BooleanSupplier condition) {
    Patience.until(what, () -> !process.isAlive() || condition.getAsBoolean());
    if (!process.isAlive()) {
      throw new AssertionError("Karaf ended before " + what + ":\n" + read(screen));
    }
  }

  private static String read(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

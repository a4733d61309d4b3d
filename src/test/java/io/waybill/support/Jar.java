package io.waybill.support;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Runs {@code target/waybill.jar} as a user would. Each {@code with} method returns a copy. */
public final class Jar {
  private static final Path FILE = Path.of("target", "waybill.jar").toAbsolutePath();
  private static final Path TEST_CLASSES = Path.of("target", "test-classes").toAbsolutePath();

  private static final Path ARCHIVE = FILE.resolveSibling("tests.jsa");
  private static final String QUIET = "-Xlog:cds*=off";

  /** Tests start many short-lived JVMs on few cores. */
  private static final List<String> LIGHT =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");

  private final Map<String, String> environment;
  private final List<String> options;
  private final boolean testClasses;

  public Jar(String amqpUrl, String dbUrl) {
    this(Map.of("WAYBILL_AMQP_URL", amqpUrl, "WAYBILL_DB_URL", dbUrl), LIGHT, false);
  }

  private Jar(Map<String, String> environment, List<String> options, boolean testClasses) {
    this.environment = environment;
    this.options = options;
    this.testClasses = testClasses;
  }

  public Jar withEnv(String name, String value) {
    var changed = new HashMap<>(environment);
    changed.put(name, value);
    return new Jar(changed, options, testClasses);
  }

  public Jar withJvmOption(String option) {
    var changed = new ArrayList<>(options);
    changed.add(option);
    return new Jar(environment, changed, testClasses);
  }

  /** Puts the test classes on the class path, so that a YAML route can name one as a bean. */
  public Jar withTestClasses() {
    return new Jar(environment, options, true);
  }

  public Child start(String... arguments) {
    return new Child(withSharedClasses().command(arguments), environment);
  }

  public Child.Exit run(String... arguments) {
    return Child.run(withSharedClasses().command(arguments), environment);
  }

  /** Halves the time of a start. A JVM that cannot use the archive does without. */
  private Jar withSharedClasses() {
    if (!Files.exists(FILE)) {
      throw new IllegalStateException(FILE + " is missing; run: mvn package -DskipTests");
    }
    try {
      makeArchive();
    } catch (IOException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
    return withJvmOption("-XX:SharedArchiveFile=" + ARCHIVE).withJvmOption(QUIET);
  }

  /** Of the classes that a worker loads. The lock is for the tests' other JVMs. */
  private static synchronized void makeArchive() throws IOException, TimeoutException {
    try (FileChannel lock = FileChannel.open(Path.of(ARCHIVE + ".lock"), CREATE, WRITE)) {
      lock.lock();
      if (ARCHIVE.toFile().lastModified() > FILE.toFile().lastModified()) {
        return;
      }
      Servers servers = Servers.shared();
      String queue = Servers.uniqueName("q");
      Path route = Path.of(ARCHIVE + ".camel.yaml");
      Files.writeString(route, "- from: {uri: 'waybill:" + queue + "', steps: [log: x]}");
      try (Database db = servers.freshDatabase();
          Connection amqp = servers.amqp()) {
        Jar jar =
            new Jar(servers.amqpUrl(), db.url())
                .withEnv("WAYBILL_HTTP_PORT", "0")
                .withJvmOption("-XX:ArchiveClassesAtExit=" + ARCHIVE)
                .withJvmOption(QUIET);
        try (Child worker =
            new Child(jar.command("run", "--routes", route.toString()), jar.environment)) {
          worker.awaitOutput("is being consumed");
          worker.stop().orFail();
        }
        Channel channel = amqp.createChannel();
        channel.queueDelete(queue);
        channel.queueDelete(queue + ".dead");
      }
    }
  }

  private List<String> command(String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(
        testClasses
            ? List.of("-cp", FILE + File.pathSeparator + TEST_CLASSES, "io.waybill.cli.Main")
            : List.of("-jar", FILE.toString()));
    command.addAll(List.of(arguments));
    return command;
  }
}

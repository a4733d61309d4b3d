package io.waybill.support;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs {@code target/waybill.jar} as a user would. Each {@code with} method returns a copy. */
public final class Jar {
  private static final Path FILE = Path.of("target", "waybill.jar").toAbsolutePath();
  private static final Path TEST_CLASSES = Path.of("target", "test-classes").toAbsolutePath();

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
    return new Child(command(arguments), environment);
  }

  public Child.Exit run(String... arguments) {
    return Child.run(command(arguments), environment);
  }

  private List<String> command(String... arguments) {
    if (!Files.exists(FILE)) {
      throw new IllegalStateException(FILE + " is missing; run: mvn package -DskipTests");
    }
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

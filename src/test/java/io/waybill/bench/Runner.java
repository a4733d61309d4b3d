package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One measurement in a JVM of its own, which runs only during its {@link Turn}. */
final class Runner {
  /** These include a newer Jackson, which Waybill must not be measured on. */
  private static final String PEERS = "target/bench-peers/*";

  final String name;
  private final Process jvm;
  private final BufferedReader output;
  private final List<Figure> figures = new ArrayList<>();

  /** Starts the first turn. */
  Runner(String name) throws IOException {
    this.name = name;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-D" + Turn.TAKEN + "=true");
    String peers = name.matches("(dbos|jobrunr).*") ? PEERS + File.pathSeparator : "";
    command.addAll(List.of("-cp", peers + System.getProperty("java.class.path")));
    command.addAll(List.of(Bench.class.getName(), "--here", name));
    System.err.println("measuring " + name);
    jvm = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output = jvm.inputReader(UTF_8);
  }

  void startTurn() throws IOException {
    System.err.println("measuring " + name);
    jvm.getOutputStream().write('\n');
    jvm.getOutputStream().flush();
  }

  /** Waits for the turn to end, and says whether the measurement wants another. */
  boolean finishTurn() throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.equals(Turn.OVER)) {
        return true;
      }
      Figure.parse(line).ifPresent(figures::add);
    }
    return false;
  }

  /** None if the measurement failed. */
  List<Figure> figures() throws InterruptedException {
    return jvm.waitFor() == 0 ? figures : List.of();
  }
}

package io.waybill.chaos;

import io.waybill.support.Balancer;
import io.waybill.support.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The Python processes that run {@link Queue#PYTHON}, connected to any of the workers. */
final class Pythons implements AutoCloseable {
  static final int SIZE = 2;

  private static final Path LIBRARY = Path.of("sdk", "python").toAbsolutePath();
  private static final Path ENVIRONMENT = Path.of("target", "chaos-python").toAbsolutePath();

  /** Their only way to the workers. */
  final Balancer balancer;

  private final Rig rig;
  private final Map<String, String> environment = new HashMap<>();
  private final List<Child> processes = new ArrayList<>();

  Pythons(Rig rig, String token) {
    this.rig = rig;
    balancer = new Balancer(rig.fleet::addresses);
    environment.put("PYTHONPATH", LIBRARY.resolve("src").toString());
    environment.put("PYTHONDONTWRITEBYTECODE", "1");
    environment.put("WAYBILL_URL", balancer.url());
    environment.put("WAYBILL_TOKEN", token);
    environment.put("CHAOS_SLOTS", Integer.toString(rig.pace.slots()));
    environment.put(Step.SERVICE_URL, rig.service.url());
  }

  /** How such a process's calls name their worker, so that none is taken for a Java worker's. */
  static long asWorker(Child process) {
    return -process.pid();
  }

  /** Makes the virtual environment, unless an earlier run has. */
  static synchronized String interpreter() {
    String python = ENVIRONMENT.resolve("bin/python").toString();
    if (!Files.exists(ENVIRONMENT.resolve("bin/websockets"))) {
      Child.run(List.of("python3", "-m", "venv", ENVIRONMENT.toString()), Map.of()).orFail();
      Child.run(List.of(python, "-m", "pip", "install", "websockets>=15"), Map.of()).orFail();
    }
    return python;
  }

  /** Starts the missing ones, and waits until they are connected. */
  synchronized void fill() {
    environment.put(Deploy.VARIABLE, rig.fleet.deploy().name());
    while (processes.size() < SIZE) {
      processes.add(
          new Child(
              List.of(interpreter(), LIBRARY.resolve("chaos/agent.py").toString()), environment));
    }
    processes.forEach(process -> process.awaitOutput("Connected"));
  }

  synchronized List<Child> processes() {
    return List.copyOf(processes);
  }

  synchronized void kill(Child process) {
    process.kill();
    processes.remove(process);
    try (process) {
      Files.writeString(rig.folder.resolve("python-" + process.pid() + ".log"), process.err());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void stop(Child process) {
    process.stop().orFail();
    kill(process);
  }

  @Override
  public void close() {
    processes().forEach(this::kill);
    balancer.close();
  }
}

package io.waybill.bench;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** A real {@code waybill run}. */
final class WorkerProcess implements AutoCloseable {
  static final Duration IDLE = Rounds.lengthOf(3);
  private static final String CONSUMED = "being consumed";
  private static final String ROUTE =
      """
      - from:
          uri: waybill:%s
          steps:
            - delay: {constant: 10, asyncDelayed: false}
            - setBody: {constant: ok}
      """;

  private final Path routes = Files.createTempDirectory("waybill-bench");
  private final Path route = routes.resolve("bench.camel.yaml");
  private final Child process;

  /** With one queue, whose jobs each take 10 ms. */
  WorkerProcess(Site site, Map<String, String> settings) throws IOException {
    this(site, settings, ROUTE.formatted(site.queue), 1);
  }

  /** Returns once so many {@code queues} are being consumed. */
  WorkerProcess(Site site, Map<String, String> settings, String yaml, int queues)
      throws IOException {
    Files.writeString(route, yaml);
    process = site.jar(settings, "run", "--routes", routes.toString());
    process.awaitOutput(CONSUMED);
    Patience.until(
        "every queue", () -> (process.out() + process.err()).split(CONSUMED, -1).length > queues);
  }

  double cpuSeconds() {
    return Cpu.of(process.pid());
  }

  /** Waits for {@link #IDLE}, and gives the process's percentage of a core in that time. */
  double idleCpu() {
    double before = cpuSeconds();
    Rounds.sleep(IDLE);
    return (cpuSeconds() - before) * 100_000 / IDLE.toMillis();
  }

  double residentMegabytes() {
    return status("VmRSS:") / 1024.0;
  }

  int threads() {
    return status("Threads:");
  }

  private int status(String field) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/" + process.pid() + "/status"))) {
      String line = lines.filter(each -> each.startsWith(field)).findFirst().orElseThrow();
      return Integer.parseInt(line.replaceAll("\\D", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    process.stop();
    process.close();
    Files.delete(route);
    Files.delete(routes);
  }
}

package io.waybill.bench;

import io.waybill.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real {@code waybill run}, whose jobs each take 10 ms. */
final class WorkerProcess implements AutoCloseable {
  static final Duration IDLE = Rounds.lengthOf(3);

  private final Path routes = Files.createTempDirectory("waybill-bench");
  private final Path route = routes.resolve("bench.camel.yaml");
  private final Child process;

  /** Returns once the queue is being consumed. */
  WorkerProcess(Site site, Map<String, String> settings) throws IOException {
    Files.writeString(
        route,
        """
        - from:
            uri: waybill:%s
            steps:
              - delay: {constant: 10, asyncDelayed: false}
              - setBody: {constant: ok}
        """
            .formatted(site.queue));
    process = site.jar(settings, "run", "--routes", routes.toString());
    process.awaitOutput("being consumed");
  }

  /** Waits for {@link #IDLE}, and gives the process's percentage of a core in that time. */
  double idleCpu() {
    double before = Cpu.of(process.pid());
    Rounds.sleep(IDLE);
    return (Cpu.of(process.pid()) - before) * 100_000 / IDLE.toMillis();
  }

  double residentMegabytes() {
    List<String> ps = List.of("ps", "-o", "rss=", "-p", Long.toString(process.pid()));
    return Double.parseDouble(Child.run(ps, Map.of()).orFail().strip()) / 1024;
  }

  @Override
  public void close() throws IOException {
    process.stop();
    process.close();
    Files.delete(route);
    Files.delete(routes);
  }
}

package io.waybill.bench;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** How soon {@code bin/waybill run} reaches its speed. */
final class NewWorker {
  private static final int FILES = 4;
  private static final String ROUTE =
      """
      - from:
          uri: waybill:%s?%s
          steps:
            - setBody: {constant: ok}
      """;

  private NewWorker() {}

  /** The rate and the worker's CPU for each of its first files, which a warm JVM submits. */
  static List<Figure> measure(Site site, int jobs) throws Exception {
    Rounds rounds = new Rounds();
    Path route = Files.createTempFile("waybill-bench", ".camel.yaml");
    Files.writeString(route, ROUTE.formatted(site.queue, WaybillWorker.raised()));
    List<Figure> figures = new ArrayList<>();
    try (var sender = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step);
        Installation waybill = new Installation(site)) {
      rounds.warmUp(sender);
      sender.stop();
      Turn.await(site);
      try (Child worker = waybill.start(List.of("run", "--routes", route.toString()), "")) {
        worker.awaitOutput("being consumed");
        for (int file = 1; file <= FILES; file++) {
          long from = sender.results().count();
          sender.prepare(from, jobs);
          double cpu = Cpu.of(worker.pid());
          Instant start = Instant.now();
          sender.submit(from, jobs);
          Patience.until(
              "every job", () -> site.db.column("select 1 from waybill.live limit 1").isEmpty());
          cpu = Cpu.of(worker.pid()) - cpu;
          Contestant.Results results = sender.results();
          Rounds.require(results.count(), from + jobs);
          long millis = Duration.between(start, results.last()).toMillis();
          figures.add(Figure.of("file-" + file, "jobs/s", jobs * 1e3 / millis));
          figures.add(Figure.of("file-" + file + "-worker", "us per job", cpu * 1e6 / jobs));
        }
      }
    } finally {
      Files.delete(route);
    }
    return figures;
  }
}

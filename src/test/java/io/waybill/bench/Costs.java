package io.waybill.bench;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import io.waybill.support.PostgresProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a job costs the database, and what a worker process costs the machine. */
final class Costs {
  private static final int JOBS = 50_000;
  private static final Duration IDLE = Duration.ofSeconds(15);

  private Costs() {}

  /** From submit to ack. */
  static List<Figure> perJob(Site site) throws Exception {
    Drain drain = new Drain();
    try (PostgresProxy proxy = new PostgresProxy(site.db.url());
        WaybillWorker worker =
            new WaybillWorker(site, proxy.url(), WaybillWorker.RAISED, drain::step)) {
      drain.round(worker, JOBS);
      site.db.execute("vacuum waybill.job");
      long trips = proxy.roundTrips();
      long wal = wal(site);
      long stored = stored(site);
      drain.round(worker, JOBS);
      List<Figure> figures = new ArrayList<>();
      figures.add(
          Figure.of("round-trips", "per 1,000 jobs", 1000.0 * (proxy.roundTrips() - trips) / JOBS));
      figures.add(Figure.of("wal", "bytes per job", (double) (wal(site) - wal) / JOBS));
      figures.add(Figure.of("stored", "bytes per job", (double) (stored(site) - stored) / JOBS));
      return figures;
    }
  }

  /** In this JVM's 256 MB heap, with four times that in the backlog. */
  static List<Figure> largePayloads(Site site) throws Exception {
    Drain drain = new Drain();
    try (WaybillWorker worker = new WaybillWorker(site, "", drain::step)) {
      worker.usePayloadsOf(1024 * 1024);
      return List.of(drain.measure("1mib-payloads", worker, 1000));
    }
  }

  /** Real {@code waybill run} processes, whose jobs each take 10 ms. */
  static List<Figure> processes(Site site) throws Exception {
    List<Figure> figures = new ArrayList<>();
    Path routes = Files.createTempDirectory("waybill-bench");
    Path route =
        Files.writeString(
            routes.resolve("bench.camel.yaml"),
            """
            - from:
                uri: waybill:%s
                steps:
                  - delay: {constant: 10, asyncDelayed: false}
                  - setBody: {constant: ok}
            """
                .formatted(site.queue));
    try (PostgresProxy proxy = new PostgresProxy(site.db.url());
        WaybillWorker filler = new WaybillWorker(site, "", () -> {})) {
      filler.fill(0, 1);
      long start = System.nanoTime();
      try (Child first = site.jar(proxy.url(), "run", "--routes", routes.toString())) {
        while (filler.finished() == 0) {
          Drains.sleep(Duration.ofMillis(50));
        }
        figures.add(Figure.of("first-job", "s", (System.nanoTime() - start) / 1e9));
        figures.addAll(idle(first, proxy));
        try (Child second = site.jar(proxy.url(), "run", "--routes", routes.toString());
            Child third = site.jar(proxy.url(), "run", "--routes", routes.toString())) {
          second.awaitOutput("being consumed");
          third.awaitOutput("being consumed");
          filler.fill(1, JOBS);
          Patience.until("every result", () -> filler.finished() == JOBS + 1);
        }
        figures.add(Figure.of("resident-busy", "MB", residentMegabytes(first)));
      }
      List<Double> shares =
          site.db.query(
              "select count(*) from waybill.job group by worker",
              row -> 100.0 * row.getLong(1) / JOBS);
      figures.add(Figure.of("fair-share", "% of the jobs", shares));
      return figures;
    } finally {
      Files.delete(route);
      Files.delete(routes);
    }
  }

  private static List<Figure> idle(Child worker, PostgresProxy proxy) throws Exception {
    Drains.sleep(IDLE);
    Duration before = cpu(worker);
    long trips = proxy.roundTrips();
    Drains.sleep(IDLE);
    return List.of(
        Figure.of(
            "idle-cpu",
            "% of a core",
            100.0 * cpu(worker).minus(before).toMillis() / IDLE.toMillis()),
        Figure.of(
            "idle-queries", "per s", (double) (proxy.roundTrips() - trips) / IDLE.toSeconds()),
        Figure.of("resident-idle", "MB", residentMegabytes(worker)));
  }

  private static Duration cpu(Child process) {
    return ProcessHandle.of(process.pid())
        .flatMap(each -> each.info().totalCpuDuration())
        .orElseThrow();
  }

  private static double residentMegabytes(Child process) {
    List<String> ps = List.of("ps", "-o", "rss=", "-p", Long.toString(process.pid()));
    return Double.parseDouble(Child.run(ps, Map.of()).orFail().strip()) / 1024;
  }

  private static long wal(Site site) {
    return site.db.number("select pg_current_wal_insert_lsn() - '0/0'");
  }

  private static long stored(Site site) {
    return site.db.number("select pg_database_size(current_database())");
  }
}

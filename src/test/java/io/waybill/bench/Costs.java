package io.waybill.bench;

import io.waybill.bench.Rounds.Round;
import io.waybill.support.Patience;
import io.waybill.support.PostgresProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What a job costs the servers, and what a worker process costs the machine. */
final class Costs {
  private Costs() {}

  /** From submit to ack. */
  static List<Figure> perJob(Site site) throws Exception {
    Rounds rounds = new Rounds();
    List<Figure> figures = new ArrayList<>();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      rounds.warmUp(worker);
      int jobs = rounds.usualSize();
      double stored = storedAfterVacuum(site);
      double wal = wal(site);
      List<Round> all = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        all.add(rounds.endToEnd(worker, jobs));
      }
      figures.add(cpu("cpu-postgres", all, Cpu::postgres));
      figures.add(cpu("cpu-rabbitmq", all, Cpu::rabbit));
      figures.add(cpu("cpu-jvm", all, Cpu::jvm));
      figures.add(Figure.of("wal", "bytes per job", (wal(site) - wal) / jobs / all.size()));
      stored = storedAfterVacuum(site) - stored;
      figures.add(Figure.of("stored", "bytes per job", stored / jobs / all.size()));
    }
    site.awaitStatistics();
    figures.add(hotUpdates("hot-updates", site));
    return figures;
  }

  /** Of the updates to jobs since the ledger was made. */
  static Figure hotUpdates(String name, Site site) {
    String share =
        "select 100.0 * sum(n_tup_hot_upd) / sum(n_tup_upd) from pg_stat_user_tables"
            + " where schemaname = 'waybill' and relname in ('job', 'live', 'finished')";
    return Figure.of(name, "%", site.db.query(share, row -> row.getDouble(1)));
  }

  static List<Figure> processes(Site site) throws Exception {
    int jobs = (int) (10_000 * Rounds.SECONDS);
    List<Figure> figures = new ArrayList<>();
    try (PostgresProxy proxy = new PostgresProxy(site.db.url());
        var filler = WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.FILE, () -> {})) {
      Map<String, String> settings = Map.of("WAYBILL_DB_URL", proxy.url());
      filler.stop();
      filler.prepare(0, 1);
      filler.submit(0, 1);
      Instant start = Instant.now();
      try (WorkerProcess first = new WorkerProcess(site, settings)) {
        Patience.until("the first result", () -> filler.results().count() == 1);
        Duration firstJob = Duration.between(start, filler.results().last());
        figures.add(Figure.of("first-job", "s", firstJob.toMillis() / 1e3));
        Rounds.sleep(WorkerProcess.IDLE);
        long trips = proxy.roundTrips();
        figures.add(Figure.of("idle-cpu", "% of a core", first.idleCpu()));
        double queries = 1e3 * (proxy.roundTrips() - trips) / WorkerProcess.IDLE.toMillis();
        figures.add(Figure.of("idle-queries", "per s", queries));
        figures.add(Figure.of("resident-idle", "MB", first.residentMegabytes()));
        try (WorkerProcess second = new WorkerProcess(site, settings);
            WorkerProcess third = new WorkerProcess(site, settings)) {
          filler.prepare(1, jobs);
          filler.submit(1, jobs);
          Patience.until("every result", () -> filler.results().count() == jobs + 1);
        }
        figures.add(Figure.of("resident-busy", "MB", first.residentMegabytes()));
      }
    }
    List<Double> shares =
        site.db.query(
            "select count(*) from waybill.finished group by worker",
            row -> 100.0 * row.getLong(1) / (jobs + 1));
    figures.add(Figure.of("fair-share", "% of the jobs", shares));
    return figures;
  }

  static Figure cpu(String name, List<Round> rounds, ToDoubleFunction<Cpu> part) {
    return Figure.of(
        name,
        "us per job",
        rounds.stream().map(round -> round.microsPerJob(part.applyAsDouble(round.cpu()))).toList());
  }

  private static long wal(Site site) {
    return site.db.number("select pg_current_wal_insert_lsn() - '0/0'");
  }

  private static long storedAfterVacuum(Site site) {
    site.db.execute("vacuum");
    return site.db.number("select pg_database_size(current_database())");
  }
}

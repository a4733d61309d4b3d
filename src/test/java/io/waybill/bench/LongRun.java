package io.waybill.bench;

import io.waybill.support.Patience;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Jobs submitted and run at the same time, for long enough that autovacuum has to keep up. */
final class LongRun {
  private static final int MINUTES = Integer.getInteger("bench.minutes", 5);
  private static final int BATCH = 1000;
  private static final int UNFINISHED = 20_000;

  private final WaybillWorker worker;
  private final AtomicLong steps;
  private long stored;

  private LongRun(WaybillWorker worker, AtomicLong steps) {
    this.worker = worker;
    this.steps = steps;
  }

  static List<Figure> measure(Site site) throws Exception {
    AtomicLong steps = new AtomicLong();
    try (WaybillWorker worker =
        new WaybillWorker(site, WaybillWorker.RAISED, steps::incrementAndGet)) {
      LongRun run = new LongRun(worker, steps);
      worker.start();
      run.rateOver(Drain.WARM_UP);
      List<Figure> figures = new ArrayList<>();
      for (int minute = 1; minute <= MINUTES; minute++) {
        figures.add(Figure.of("minute-" + minute, "jobs/s", run.rateOver(Duration.ofMinutes(1))));
      }
      double rows = site.db.number("select pg_total_relation_size('waybill.job')");
      figures.add(Figure.of("job-table", "bytes per job", rows / run.stored));
      figures.add(Figure.of("autovacuums", "runs", statistic(site, "autovacuum_count")));
      figures.add(
          Figure.of("hot-updates", "%", statistic(site, "100 * n_tup_hot_upd / n_tup_upd")));
      figures.add(Figure.of("old-snapshot", "jobs/s", run.besideAnOldSnapshot(site)));
      Patience.until("every result", () -> worker.finished() == run.stored);
      Drain.require(steps.get(), run.stored);
      return figures;
    }
  }

  /** As during a {@code pg_dump}: no row version that dies in this minute can be removed. */
  private double besideAnOldSnapshot(Site site) throws Exception {
    try (Connection connection = site.db.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("begin isolation level repeatable read; select from waybill.queue");
      return rateOver(Duration.ofMinutes(1));
    }
  }

  private double rateOver(Duration length) {
    long first = steps.get();
    long start = System.nanoTime();
    while (System.nanoTime() - start < length.toNanos()) {
      if (stored - steps.get() < UNFINISHED) {
        worker.store(stored, BATCH);
        stored += BATCH;
      } else {
        Drains.sleep(Duration.ofMillis(20));
      }
    }
    return (steps.get() - first) * 1e9 / (System.nanoTime() - start);
  }

  private static double statistic(Site site, String expression) {
    return site.db.number(
        "select " + expression + " from pg_stat_user_tables where relid = 'waybill.job'::regclass");
  }
}

package io.waybill.bench;

import io.waybill.bench.Rounds.Round;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One round after another with no vacuum between, so that autovacuum has to keep up. */
final class LongRun {
  /** A minute, at the usual length of a round. */
  private static final Duration MINUTE = Rounds.lengthOf(15);

  private LongRun() {}

  static List<Figure> measure(Site site, int minutes) throws Exception {
    Rounds rounds = new Rounds();
    List<Figure> figures = new ArrayList<>();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      rounds.warmUp(worker);
      for (int minute = 1; minute <= minutes; minute++) {
        figures.add(Figure.of("minute-" + minute, "jobs/s", rateOver(MINUTE, rounds, worker)));
      }
      double live = site.db.number("select pg_total_relation_size('waybill.live')");
      figures.add(Figure.of("live-table", "MB", live / 1e6));
      String vacuums = "select pg_stat_get_autovacuum_count('waybill.live'::regclass)";
      figures.add(Figure.of("autovacuums", "runs", (double) site.db.number(vacuums)));
      figures.add(Costs.hotUpdates("long-run-hot-updates", site));
      // As during a pg_dump: no row version that dies in this minute can be removed.
      try (Connection connection = site.db.connect();
          Statement statement = connection.createStatement()) {
        statement.execute("begin isolation level repeatable read; select from waybill.queue");
        figures.add(Figure.of("old-snapshot", "jobs/s", rateOver(MINUTE, rounds, worker)));
      }
    }
    return figures;
  }

  private static double rateOver(Duration length, Rounds rounds, Contestant worker)
      throws Exception {
    long jobs = 0;
    double seconds = 0;
    for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() - end < 0; ) {
      Round round = rounds.endToEnd(worker, rounds.usualSize());
      jobs += round.jobs();
      seconds += round.seconds();
    }
    return jobs / seconds;
  }
}

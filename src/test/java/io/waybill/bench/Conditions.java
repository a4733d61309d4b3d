package io.waybill.bench;

import io.waybill.support.Fault;
import io.waybill.support.PostgresProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Waybill under conditions other than the headline's. */
final class Conditions {
  private static final int IN_FLIGHT = 1000;
  private static final Duration SLOW = Duration.ofMillis(200);

  private Conditions() {}

  static List<Figure> slowJobs(Site site) throws Exception {
    Rounds rounds = new Rounds();
    Runnable step =
        () -> {
          rounds.step();
          Rounds.sleep(SLOW);
        };
    double ideal = IN_FLIGHT * 1000.0 / SLOW.toMillis();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(IN_FLIGHT), Way.FILE, step)) {
      rounds.warmUp(worker);
      List<Double> rates = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        rates.add(rounds.drain(worker, (int) (ideal * Rounds.SECONDS)).rate());
      }
      return List.of(Figure.of("slow-jobs", "jobs/s", rates), Figure.of("ideal", "jobs/s", ideal));
    }
  }

  /** The drain of one large backlog, between two of a tenth its size. */
  static List<Figure> backlog(Site site, int jobs) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      rounds.warmUp(worker);
      double before = rounds.drain(worker, jobs / 10).rate();
      double large = rounds.drain(worker, jobs).rate();
      double after = rounds.drain(worker, jobs / 10).rate();
      long again = site.db.number("select count(*) from waybill.finished where dispatches > 1");
      return List.of(
          Figure.of("small-backlog", "jobs/s", List.of(before, after)),
          Figure.of("large-backlog", "jobs/s", large),
          Figure.of("dispatched-twice", "jobs", (double) again));
    }
  }

  /** Both through the same proxy, which has a cost of its own. */
  static List<Figure> distantDatabase(Site site) throws Exception {
    Rounds rounds = new Rounds();
    try (PostgresProxy proxy = new PostgresProxy(site.db.url());
        var worker = new WaybillWorker(site, proxy.url(), WaybillWorker.raised(), rounds::step)) {
      worker.use(Way.FILE.open(site, worker));
      rounds.warmUp(worker);
      int jobs = rounds.usualSize();
      List<Double> near = new ArrayList<>();
      List<Double> far = new ArrayList<>();
      List<Double> trips = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        long before = proxy.roundTrips();
        near.add(rounds.endToEnd(worker, jobs).rate());
        trips.add(1000.0 * (proxy.roundTrips() - before) / jobs);
        try (Fault delay = proxy.delay(Duration.ofMillis(1))) {
          far.add(rounds.endToEnd(worker, jobs).rate());
        }
      }
      return List.of(
          Figure.of("no-delay", "jobs/s", near),
          Figure.of("1ms-delay", "jobs/s", far),
          Figure.of("round-trips", "per 1,000 jobs", trips));
    }
  }

  /** In this JVM's 256 MB heap, with about twice that in each round. */
  static List<Figure> largePayloads(Site site) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker =
        new WaybillWorker(site, site.db.url(), WaybillWorker.DEFAULTS, rounds::step)) {
      worker.use(new FileSender(site.queue, worker.settings, 1024 * 1024));
      List<Double> rates = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        rates.add(rounds.endToEnd(worker, (int) (125 * Rounds.SECONDS)).rate());
      }
      return List.of(Figure.of("1mib-payloads", "jobs/s", rates));
    }
  }
}

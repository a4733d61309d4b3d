package io.waybill.bench;

import io.waybill.bench.CamelPeer.Statements;
import io.waybill.support.Fault;
import io.waybill.support.PostgresProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The measurements that drain a backlog. */
final class Drains {
  /** The system property that overrides a peer's own number of threads. */
  static final String PEER_THREADS = "bench.peerThreads";

  private static final int SMALL_BACKLOG = 100_000;

  private interface Maker {
    Contestant make(Runnable step) throws Exception;
  }

  private Drains() {}

  static List<Figure> waybill(Site site) throws Exception {
    return drain(site, "waybill", step -> new WaybillWorker(site, WaybillWorker.RAISED, step));
  }

  static List<Figure> waybillDefaults(Site site) throws Exception {
    return drain(site, "waybill-defaults", step -> new WaybillWorker(site, "", step));
  }

  static List<Figure> camelClaimAndResult(Site site) throws Exception {
    return drain(
        site,
        "camel-claim",
        step -> new CamelPeer(site, Statements.CLAIM_AND_RESULT, threads(16), step));
  }

  static List<Figure> camelOneInsert(Site site) throws Exception {
    return drain(
        site,
        "camel-insert",
        step -> new CamelPeer(site, Statements.ONE_INSERT, threads(48), step));
  }

  static List<Figure> dbScheduler(Site site) throws Exception {
    return drain(site, "db-scheduler", step -> new DbSchedulerPeer(site, true, threads(16), step));
  }

  static List<Figure> dbSchedulerWithNoRecord(Site site) throws Exception {
    return drain(
        site,
        "db-scheduler-no-record",
        step -> new DbSchedulerPeer(site, false, threads(64), step));
  }

  static List<Figure> bareClient(Site site) throws Exception {
    return drain(site, "bare-client", step -> new BareClient(site, step));
  }

  static List<Figure> slowJobs(Site site) throws Exception {
    return drain(
        site,
        "slow-jobs",
        step ->
            new WaybillWorker(
                site,
                WaybillWorker.RAISED,
                () -> {
                  sleep(Duration.ofMillis(200));
                  step.run();
                }));
  }

  /** One worker through a small backlog, one ten times as large, and then beside a long history. */
  static List<Figure> scale(Site site) throws Exception {
    Drain drain = new Drain();
    try (WaybillWorker worker = new WaybillWorker(site, WaybillWorker.RAISED, drain::step)) {
      drain.warmUp(worker);
      List<Figure> figures = new ArrayList<>();
      figures.add(drain.measure("small-backlog", worker, SMALL_BACKLOG));
      List<Double> large = new ArrayList<>(List.of(drain.round(worker, 10 * SMALL_BACKLOG)));
      worker.addHistory((int) Math.max(0, 2_000_000 - worker.finished()));
      figures.add(drain.measure("long-history", worker, SMALL_BACKLOG));
      figures.addAll(Reads.measure(site));
      // Any earlier, these would have taken the history far past its size.
      while (large.size() < Drain.ROUNDS) {
        large.add(drain.round(worker, 10 * SMALL_BACKLOG));
      }
      figures.add(Figure.of("large-backlog", "jobs/s", large));
      long again = site.db.number("select count(*) from waybill.job where dispatches > 1");
      figures.add(Figure.of("dispatched-twice", "jobs", (double) again));
      return figures;
    }
  }

  /** Both through the same proxy, which has a cost of its own. */
  static List<Figure> distantDatabase(Site site) throws Exception {
    Drain drain = new Drain();
    try (PostgresProxy proxy = new PostgresProxy(site.db.url());
        WaybillWorker worker =
            new WaybillWorker(site, proxy.url(), WaybillWorker.RAISED, drain::step)) {
      drain.warmUp(worker);
      List<Double> near = new ArrayList<>();
      List<Double> far = new ArrayList<>();
      for (int i = 0; i < Drain.ROUNDS; i++) {
        near.add(drain.round(worker));
        try (Fault delay = proxy.delay(Duration.ofMillis(1))) {
          far.add(drain.round(worker));
        }
      }
      return List.of(Figure.of("no-delay", "jobs/s", near), Figure.of("1ms-delay", "jobs/s", far));
    }
  }

  private static List<Figure> drain(Site site, String name, Maker maker) throws Exception {
    Drain drain = new Drain();
    try (Contestant contestant = maker.make(drain::step)) {
      drain.warmUp(contestant);
      List<Double> rates = new ArrayList<>();
      for (int i = 0; i < Drain.ROUNDS; i++) {
        Turn.await(site);
        rates.add(drain.round(contestant));
      }
      return List.of(Figure.of(name, "jobs/s", rates));
    }
  }

  private static int threads(int best) {
    return Integer.getInteger(PEER_THREADS, best);
  }

  static void sleep(Duration length) {
    long end = System.nanoTime() + length.toNanos();
    for (long left = length.toNanos(); left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }
}

package io.waybill.bench;

import io.waybill.bench.Rounds.Round;
import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** What taking turns costs, and what it gives. */
final class Tenants {
  private static final Duration SLOW = Duration.ofMillis(200);
  private static final int SAMPLES = 7;

  private Tenants() {}

  /** One large file of tenants' jobs, end to end, between two plain ones of a tenth its size. */
  static List<Figure> backlog(String name, Site site, int tenants, int jobs) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker =
        new WaybillWorker(site, site.db.url(), WaybillWorker.raised(), rounds::step)) {
      FileSender file = file(site, worker, tenants);
      rounds.warmUp(worker);
      file.goRound(0);
      Round before = rounds.endToEnd(worker, jobs / 10);
      file.goRound(tenants);
      Round shared = rounds.endToEnd(worker, jobs);
      // Or the last round would pay for what the large one left.
      site.db.execute("vacuum waybill.live");
      file.goRound(0);
      Round after = rounds.endToEnd(worker, jobs / 10);
      return List.of(
          Figure.of(name, "jobs/s", shared.rate()),
          Figure.of("beside-" + name, "jobs/s", List.of(before.rate(), after.rate())),
          Costs.cpu(name + "-postgres", List.of(shared), Cpu::postgres),
          Costs.cpu("beside-" + name + "-postgres", List.of(before, after), Cpu::postgres));
    }
  }

  /** How much of the time the slots are in a step, while 100 tenants have a backlog. */
  static List<Figure> busySlots(String name, Site site, int workers, int slots) throws Exception {
    Queue<Long> starts = new ConcurrentLinkedQueue<>();
    Rounds rounds = new Rounds();
    Runnable step =
        () -> {
          starts.add(System.nanoTime());
          rounds.step();
          Rounds.sleep(SLOW);
        };
    int each = slots / workers;
    double ideal = each * workers * 1000.0 / SLOW.toMillis();
    List<WaybillWorker> all = new ArrayList<>();
    try {
      while (all.size() < workers) {
        all.add(new WaybillWorker(site, site.db.url(), WaybillWorker.raised(each), step));
      }
      file(site, all.get(0), 100);
      rounds.warmUp(all.get(0));
      List<Double> busy = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        starts.clear();
        int waves = (int) Math.max(10, Rounds.lengthOf(2).dividedBy(SLOW));
        rounds.endToEnd(all.get(0), waves * each * workers);
        // Whole waves, without the first two and the last two.
        List<Long> sorted = starts.stream().sorted().toList();
        int skipped = 2 * each * workers;
        double seconds = (sorted.get(sorted.size() - skipped) - sorted.get(skipped)) / 1e9;
        busy.add(100 * (sorted.size() - 2 * skipped) / seconds / ideal);
      }
      return List.of(Figure.of(name, "% busy", busy));
    } finally {
      for (WaybillWorker worker : all) {
        worker.close();
      }
    }
  }

  /** Behind one tenant's 10,000 slow jobs: five of another tenant, and an urgent one of its own. */
  static List<Figure> latecomers(Site site) throws Exception {
    try (var worker =
        new WaybillWorker(site, site.db.url(), "concurrency=32", () -> Rounds.sleep(SLOW))) {
      submit(site, "backlog", 10_000, "A", "normal");
      Rounds.sleep(Duration.ofSeconds(3));
      List<Double> tenant = new ArrayList<>();
      List<Double> urgent = new ArrayList<>();
      for (int i = 0; i < SAMPLES; i++) {
        tenant.add(secondsFor(site, "late" + i, 5, "B", "normal"));
        urgent.add(secondsFor(site, "urgent" + i, 1, "A", "high"));
      }
      if (worker.results().count() > 9000) {
        throw new IllegalStateException("the backlog ran out");
      }
      return List.of(Figure.of("late-tenant", "s", tenant), Figure.of("urgent-job", "s", urgent));
    }
  }

  /** From the start of their submit to the last of their results. */
  private static double secondsFor(
      Site site, String name, int jobs, String tenant, String priority) {
    Instant start = Instant.now();
    submit(site, name, jobs, tenant, priority);
    Supplier<Contestant.Results> results =
        () ->
            Contestant.Results.of(
                site.db,
                "select count(result_text), max(finished_at) from waybill.jobs where starts_with(id, ?)",
                name + "-");
    Patience.until("the latecomers", () -> results.get().count() == jobs);
    return Duration.between(start, results.get().last()).toMillis() / 1e3;
  }

  private static void submit(Site site, String name, int jobs, String tenant, String priority) {
    site.db.execute(
        "select count(waybill.submit(?, ? || n, ?::jsonb, tenant => ?, priority => ?))"
            + " from generate_series(1, ?) n",
        site.queue,
        name + "-",
        Site.PAYLOAD_TEXT,
        tenant,
        priority,
        jobs);
  }

  private static FileSender file(Site site, WaybillWorker worker, int tenants) throws Exception {
    var file = new FileSender(site.queue, worker.settings, Site.PAYLOAD.length);
    file.goRound(tenants);
    worker.use(file);
    return file;
  }
}

package io.waybill.bench;

import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** From the start of a submit until the result's statement starts, one job at a time. */
final class Latencies {
  private static final int SAMPLES = (int) Math.max(10, 40 * Rounds.SECONDS);
  private static final Duration IDLE = Duration.ofMillis(10);

  private final Site site;
  private final String table;
  private final Semaphore ran = new Semaphore(0);
  private long next;

  private Latencies(Site site, String table) {
    this.site = site;
    this.table = table;
  }

  static List<Figure> waybill(Site site) throws Exception {
    Latencies run = new Latencies(site, "waybill.jobs");
    try (var worker = WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.ROUTE, run.ran::release);
        Sender sql = new SqlSender(site);
        Sender http = new HttpSender(worker.front(), site.queue)) {
      return run.measure(Map.of("route", worker, "sql", sql, "http", http));
    }
  }

  static List<Figure> camel(Site site) throws Exception {
    Latencies run = new Latencies(site, "job");
    try (CamelPeer peer = new CamelPeer(site, 16, run.ran::release)) {
      return run.measure(
          Map.of("camel", peer, "camel-confirm-only", (number, one) -> peer.publishOnly(number)));
    }
  }

  private List<Figure> measure(Map<String, Sender> ways) throws Exception {
    for (Sender way : ways.values()) {
      way.prepare(next, 1);
    }
    long end = System.nanoTime() + Rounds.WARM_UP.toNanos();
    while (System.nanoTime() - end < 0) {
      for (Sender way : ways.values()) {
        runOne(way);
      }
    }
    Map<String, List<Double>> millis = new TreeMap<>();
    for (int i = 0; i < Rounds.COUNT; i++) {
      Turn.await(site);
      for (var way : ways.entrySet()) {
        millis.computeIfAbsent(way.getKey(), key -> new ArrayList<>()).addAll(time(way.getValue()));
      }
    }
    List<Figure> figures = new ArrayList<>();
    millis.forEach(
        (name, all) -> {
          all.sort(null);
          figures.add(Figure.of(name + "-p50", "ms", all.get(all.size() / 2)));
          figures.add(Figure.of(name + "-p99", "ms", all.get(all.size() * 99 / 100)));
        });
    return figures;
  }

  private List<Double> time(Sender way) throws Exception {
    way.prepare(next, SAMPLES);
    String first = Site.id(next);
    Map<String, Instant> starts = new HashMap<>();
    for (int i = 0; i < SAMPLES; i++) {
      Rounds.sleep(IDLE);
      starts.put(Site.id(next), Instant.now());
      runOne(way);
    }
    String finished = " from " + table + " where id >= ? and result is not null";
    Patience.until(
        "every result", () -> site.db.number("select count(*)" + finished, first) == SAMPLES);
    return site.db.query(
        "select id, finished_at" + finished,
        row ->
            Duration.between(starts.get(row.getString(1)), row.getTimestamp(2).toInstant())
                    .toNanos()
                / 1e6,
        first);
  }

  private void runOne(Sender way) throws Exception {
    way.submit(next++, 1);
    if (!ran.tryAcquire(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw new IllegalStateException(Site.id(next - 1) + " did not run");
    }
  }
}

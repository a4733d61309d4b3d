package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.WaybillHeaders;
import io.waybill.bench.CamelPeer.Statements;
import io.waybill.support.Patience;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.camel.ProducerTemplate;

/** From the start of a submit until the result row is written, one job at a time. */
final class Latencies {
  private static final int SAMPLES = 500;
  private static final Duration IDLE = Duration.ofMillis(10);
  private static final byte[] PAYLOAD = Site.payload(1024);

  private interface Submit {
    void job(String id) throws Exception;
  }

  private final Site site;
  private final Semaphore ran = new Semaphore(0);
  private long next;

  private Latencies(Site site) {
    this.site = site;
  }

  static List<Figure> waybill(Site site) throws Exception {
    Latencies run = new Latencies(site);
    try (WaybillWorker worker = new WaybillWorker(site, "", run.ran::release);
        Connection connection = site.db.connect();
        PreparedStatement sql =
            connection.prepareStatement("select waybill.submit(?, ?, ?::jsonb)")) {
      worker.start();
      ProducerTemplate template = worker.application.context().createProducerTemplate();
      Submit byRoute =
          id ->
              template.sendBodyAndHeader(
                  "waybill:" + site.queue, PAYLOAD, WaybillHeaders.SUBMIT_ID, id);
      Submit bySql =
          id -> {
            sql.setString(1, site.queue);
            sql.setString(2, id);
            sql.setString(3, new String(PAYLOAD, UTF_8));
            sql.execute();
          };
      run.warmUp(byRoute, bySql);
      List<Figure> figures = new ArrayList<>(run.measure("route", "waybill.jobs", byRoute));
      figures.addAll(run.measure("sql", "waybill.jobs", bySql));
      return figures;
    }
  }

  static List<Figure> camel(Site site) throws Exception {
    Latencies run = new Latencies(site);
    try (CamelPeer peer = new CamelPeer(site, Statements.CLAIM_AND_RESULT, 16, run.ran::release)) {
      peer.start();
      Submit publish = id -> peer.submit("direct:publish", id, PAYLOAD);
      run.warmUp(publish);
      return run.measure("camel", "job", publish);
    }
  }

  private void warmUp(Submit... ways) throws Exception {
    long end = System.nanoTime() + Drain.WARM_UP.toNanos();
    while (System.nanoTime() < end) {
      for (Submit way : ways) {
        way.job(Site.id(next++));
        ran.acquire();
      }
    }
  }

  private List<Figure> measure(String name, String table, Submit submit) throws Exception {
    String first = Site.id(next);
    List<Instant> starts = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      Drains.sleep(IDLE);
      starts.add(Instant.now());
      submit.job(Site.id(next++));
      ran.acquire();
    }
    String finished = " from " + table + " where id >= ? and finished_at is not null";
    Patience.until(
        "every result", () -> site.db.number("select count(*)" + finished, first) == SAMPLES);
    List<Instant> ends =
        site.db.query(
            "select finished_at" + finished + " order by id",
            row -> row.getTimestamp(1).toInstant(),
            first);
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      millis.add(Duration.between(starts.get(i), ends.get(i)).toNanos() / 1e6);
    }
    millis.sort(null);
    return List.of(
        Figure.of(name + "-p50", "ms", millis.get(SAMPLES / 2)),
        Figure.of(name + "-p99", "ms", millis.get(SAMPLES * 99 / 100)));
  }
}

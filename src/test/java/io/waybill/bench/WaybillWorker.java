package io.waybill.bench;

import io.waybill.app.Application;
import io.waybill.app.Settings;
import io.waybill.job.NewJob;
import io.waybill.ledger.jobs.Interventions;
import io.waybill.ledger.jobs.Submissions;
import io.waybill.support.Patience;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.camel.builder.RouteBuilder;

/** Waybill through its ordinary path, with every guarantee and receipt. */
final class WaybillWorker implements Contestant {
  /** The only options that the benchmark raises. */
  static final String RAISED = "concurrency=1000&prefetch=2000";

  private static final String ROUTE = "bench";

  final Application application;
  private final Site site;
  private int payloadBytes = 1024;
  private long doneBefore;

  WaybillWorker(Site site, String dbUrl, String options, Runnable step) throws Exception {
    this.site = site;
    RouteBuilder route =
        new RouteBuilder() {
          @Override
          public void configure() {
            from("waybill:" + site.queue + options.replaceFirst("^.", "?$0"))
                .routeId(ROUTE)
                .process(
                    exchange -> {
                      step.run();
                      exchange.getMessage().setBody("ok");
                    });
          }
        };
    application =
        Application.start(
            settings(site, dbUrl), getClass().getClassLoader(), List.of(), List.of(route));
    stop();
  }

  WaybillWorker(Site site, String options, Runnable step) throws Exception {
    this(site, site.db.url(), options, step);
  }

  static Settings settings(Site site, String dbUrl) {
    return Settings.load(null)
        .with(Map.of("waybill.amqp.url", site.amqpUrl, "waybill.db.url", dbUrl));
  }

  void usePayloadsOf(int bytes) {
    payloadBytes = bytes;
  }

  /** Puts finished jobs, with their payloads and receipts, in the worker's own queue. */
  void addHistory(int jobs) {
    site.db.execute(
        """
        with old as (
          insert into waybill.job (queue, id, state, digest, size, attempts, result, finished_at)
          select ?, 'old-' || n, 'done', sha256(int4send(n)), 1024, 1, '"ok"', now()
          from generate_series(1, ?) n
          returning seq
        ), bodies as (insert into waybill.payload select seq, ? from old)
        insert into waybill.receipt (job, direction, required, observed)
        select seq, r.* from old,
          (values ('publish', 'confirm', 'confirmed'), ('delivery', 'ack', 'ack sent')) r
        """,
        site.queue,
        jobs,
        Site.payload(1024));
    site.db.execute("vacuum analyze waybill.job, waybill.payload, waybill.receipt");
    site.db.admin().execute("checkpoint");
    doneBefore += jobs;
  }

  /** Leaves the jobs to the worker's relay. */
  void store(long from, int jobs) {
    byte[] payload = Site.payload(payloadBytes);
    int batch = Math.max(1, Math.min(1000, 4_000_000 / payloadBytes));
    Submissions submissions = new Submissions(application.node().ledger());
    for (long next = from; next < from + jobs; next += batch) {
      List<NewJob> some =
          LongStream.range(next, Math.min(next + batch, from + jobs))
              .mapToObj(number -> new NewJob(Site.id(number), payload))
              .toList();
      submissions.store(
          site.queue, some, "bench", Submissions.Start.PENDING, Submissions.Waiting.FREELY);
    }
    new Interventions(application.node().ledger()).wakeRelays();
  }

  @Override
  public void fill(long from, int jobs) {
    store(from, jobs);
    Patience.until(
        "the relay",
        () ->
            site.db.column("select 1 from waybill.jobs where state = 'pending' limit 1").isEmpty());
  }

  @Override
  public void start() throws Exception {
    application.context().getRouteController().startRoute(ROUTE);
  }

  @Override
  public void stop() throws Exception {
    application.context().getRouteController().stopRoute(ROUTE);
  }

  @Override
  public long finished() {
    return site.db.number("select count(result_text) from waybill.jobs where state = 'done'")
        - doneBefore;
  }

  @Override
  public void close() {
    application.close();
  }
}

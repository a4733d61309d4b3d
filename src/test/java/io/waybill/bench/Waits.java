package io.waybill.bench;

import io.waybill.api.WaybillHeaders;
import io.waybill.bench.Rounds.Round;
import io.waybill.runtime.text.Json;
import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;

/** What parked jobs and children cost, and how soon a wait ends. */
final class Waits {
  private static final int BATCH = 250_000;
  private static final int SAMPLES = 7;

  /** Every other job waits with a timeout, and so has a time at which it is due. */
  private static final String PARK =
      """
      with given (queue, first, last) as (values (?, ?::int, ?::int)),
      made as materialized (
        select nextval('waybill.job_seq') as seq, queue, n,
               case n % 2 when 0 then 'infinity' else now() + interval '3 days' end as wake_at
        from given, generate_series(first, last) n
      ), jobs as (
        insert into waybill.job (seq, size, queue, id, digest, submitted_by, payload)
        select seq, 2, queue, 'parked-' || 1000000000 + n, sha256('{}'), 'bench', '{}' from made
      ), places as (
        insert into waybill.parked (job, queue, wake_at, kind, name, step, state)
        select seq, queue, wake_at, 'signal', 'go', 'waybill-await:go', '{}' from made
      ), events as (
        insert into waybill.event (job, kind, attempt) select seq, 'parked', 1 from made
      )
      insert into waybill.live (seq, queue, state, due_at, dispatch_at, started_at, dispatches, stage, resumes,
                                wait_kind, wait_key, wait_since)
      select seq, queue, 'parked', wake_at, wake_at, now(), 1, 1, true, 'signal', 'go', now() from made
      """;

  /** Submits one parent for all the jobs, which is done when it has had their results. */
  private static final class Parents implements Contestant {
    private final Site site;
    private final ProducerTemplate template;
    private final BlockingQueue<Instant> wentOn = new LinkedBlockingQueue<>();
    private long before;

    Parents(Site site, WaybillWorker worker) throws Exception {
      this.site = site;
      template = worker.application.context().createProducerTemplate();
      Object element = Json.MAPPER.readValue(Site.PAYLOAD, Map.class);
      RouteBuilder.addRoutes(
          worker.application.context(),
          routes ->
              routes
                  .from("waybill:" + site.parents)
                  .setBody(e -> Collections.nCopies(e.getMessage().getBody(Integer.class), element))
                  .to("waybill-map:" + site.queue)
                  .process(exchange -> wentOn.add(Instant.now()))
                  .setBody(e -> e.getMessage().getBody(List.class).size()));
      Patience.until(
          "the parents' queue",
          () ->
              site.db.number("select count(*) from waybill.queue where name = ?", site.parents)
                  > 0);
    }

    @Override
    public void submit(long from, int jobs) {
      before = from;
      template.sendBodyAndHeader(
          "waybill:" + site.parents, jobs, WaybillHeaders.SUBMIT_ID, Site.id(from));
    }

    @Override
    public Results results() {
      return Results.of(
          site.db,
          "select ? + coalesce(max(result::int), 0), max(finished_at) from waybill.jobs"
              + " where queue = ? and id = ?",
          before,
          site.parents,
          Site.id(before));
    }

    /** From the statement that wrote the last child's result to the parent's next step. */
    double millisToGoOn(long number) throws InterruptedException {
      submit(number, 3);
      Instant next = wentOn.poll(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);
      Results children =
          Results.of(
              site.db,
              "select count(result_text), max(finished_at) from waybill.jobs"
                  + " where parent_seq = (select seq from waybill.jobs where queue = ? and id = ?)",
              site.parents,
              Site.id(number));
      Rounds.require(next == null ? 0 : children.count(), 3);
      return Duration.between(children.last(), next).toNanos() / 1e6;
    }
  }

  private Waits() {}

  /** An idle worker beside so many parked jobs. */
  static List<Figure> parked(Site site, int jobs) throws Exception {
    WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.ROUTE, () -> {}).close();
    for (int first = 1; first <= jobs; first += BATCH) {
      site.db.execute(PARK, site.queue, first, Math.min(jobs, first + BATCH - 1));
    }
    Turn.await(site);
    List<Figure> figures = History.idleWorker(site);
    Rounds.require(
        site.db.number("select count(*) from waybill.live where state = 'parked'"), jobs);
    return figures;
  }

  /** From a parent's submit to its result, in turns with a file of as many plain jobs. */
  static List<Figure> map(Site site, int children) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      Parents parents = new Parents(site, worker);
      List<Round> plain = new ArrayList<>();
      List<Round> mapped = new ArrayList<>();
      long warm = System.nanoTime() + Rounds.WARM_UP.toNanos();
      while (mapped.size() < SAMPLES) {
        boolean counts = System.nanoTime() - warm > 0;
        Round file = rounds.endToEnd(worker, children);
        Round map = rounds.endToEnd(parents, children);
        if (counts) {
          plain.add(file);
          mapped.add(map);
        }
      }
      return List.of(
          Figure.of("map", "jobs/s", mapped.stream().map(Round::rate).toList()),
          Figure.of("beside-map", "jobs/s", plain.stream().map(Round::rate).toList()),
          Costs.cpu("map-postgres", mapped, Cpu::postgres),
          Costs.cpu("beside-map-postgres", plain, Cpu::postgres));
    }
  }

  /** One parent of three children at a time. */
  static List<Figure> wake(Site site) throws Exception {
    try (var worker = new WaybillWorker(site, site.db.url(), WaybillWorker.DEFAULTS, () -> {})) {
      Parents parents = new Parents(site, worker);
      long number = 0;
      long warm = System.nanoTime() + Rounds.lengthOf(2).toNanos();
      while (System.nanoTime() - warm < 0) {
        parents.millisToGoOn(number++);
      }
      List<Double> millis = new ArrayList<>();
      while (millis.size() < 50 * Rounds.SECONDS) {
        Rounds.sleep(Duration.ofMillis(50));
        millis.add(parents.millisToGoOn(number++));
      }
      millis.sort(null);
      return List.of(
          Figure.of("wake-p50", "ms", millis.get(millis.size() / 2)),
          Figure.of("wake-p99", "ms", millis.get(millis.size() * 99 / 100)));
    }
  }
}

package io.waybill.bench;

import io.waybill.ops.Operations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What should cost the same however many jobs have finished. */
final class History {
  private static final int BATCH = 500_000;

  /** Jobs 1 to {@code pruned} are older than the retention, and a worker has pruned them. */
  private static final String ADD =
      """
      with given (queue, first, last, pruned, base) as (values (?, ?::int, ?::int, ?::int, ?::bigint)),
      old as materialized (
        select base + n as seq, queue, n, n <= pruned as pruned,
               date_trunc('day', now()) - case when n <= pruned then interval '40 days' else '1 day' end
                 + n / 500 * interval '1 ms' as at
        from given, generate_series(first, last) n
      ), jobs as (
        insert into waybill.job (seq, created_at, size, queue, id, digest, submitted_by, payload)
        select seq, at, 2, queue, 'old-' || 1000000000 + n, sha256('{}'), 'bench',
               case when not pruned then '{}'::bytea end
        from old
      ), receipts as (
        insert into waybill.receipt_batch (key, at, direction, channel, jobs, tags)
        select at, at, direction, 'bench', array_agg(seq), array_agg(seq)
        from old, unnest('{publish,delivery}'::text[]) as direction
        where not pruned group by at, direction
      )
      insert into waybill.finished (seq, queue, state, due_at, first_leased_at, started_at, finished_at,
                                    pruned_at, dispatches, attempts, failures, interruptions, result)
      select seq, queue, 'done', at, at, at, at, case when pruned then now() end, 1, 1, 0, 0,
             case when not pruned then '"ok"' end
      from old
      """;

  private History() {}

  static List<Figure> measure(Site site, int jobs) throws Exception {
    // Elsewhere, so that the jobs of the warm-up do not join this history.
    Rounds warmUp = new Rounds();
    try (Site other = new Site();
        var worker = WaybillWorker.of(other, WaybillWorker.raised(), Way.FILE, warmUp::step)) {
      warmUp.warmUp(worker);
    }
    WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.ROUTE, () -> {}).close();
    add(site, jobs);
    Turn.await(site);
    List<Figure> figures = new ArrayList<>(idleWorker(site));
    figures.add(Commands.time(site, "status-command", "status"));
    // Or the worker below would add to PostgreSQL's time while another history's is measured.
    Turn.await(site);
    Rounds rounds = new Rounds();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      Operations operations = worker.operations();
      Console console = new Console(worker.front(), site.queue);
      figures.add(console.time("status", operations::status));
      figures.add(console.time("metrics", () -> console.get("/observe/metrics")));
      List<Double> rates = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        Turn.await(site);
        rates.add(rounds.drain(worker, (int) (12_500 * Rounds.SECONDS)).rate());
      }
      figures.add(Figure.of("drain", "jobs/s", rates));
    }
    return figures;
  }

  static String id(int number) {
    return "old-" + (1_000_000_000 + number);
  }

  /** Done jobs with tiny payloads. Nine in ten are pruned, and the rest have their receipts. */
  static void add(Site site, int jobs) {
    long base =
        site.db.number("select setval('waybill.job_seq', nextval('waybill.job_seq') + ?)", jobs)
            - jobs;
    for (int first = 1; first <= jobs; first += BATCH) {
      int last = Math.min(jobs, first + BATCH - 1);
      site.db.execute(ADD, site.queue, first, last, jobs / 10 * 9, base);
      System.err.printf("  %,d finished jobs%n", last);
    }
    site.db.execute("vacuum analyze");
  }

  /** The database's share counts from the worker's start, which is when it first prunes. */
  static List<Figure> idleWorker(Site site) throws Exception {
    long rows = rowsRead(site);
    Cpu before = Cpu.used();
    double jvm;
    try (WorkerProcess worker = new WorkerProcess(site, Map.of("WAYBILL_RETENTION", "30d"))) {
      Rounds.sleep(Rounds.lengthOf(1));
      jvm = worker.idleCpu();
    }
    return List.of(
        Figure.of("idle-postgres-cpu", "ms", 1000 * Cpu.used().since(before).postgres()),
        Figure.of("idle-rows-read", "rows", (double) (rowsRead(site) - rows)),
        Figure.of("idle-jvm-cpu", "% of a core", jvm));
  }

  private static long rowsRead(Site site) {
    site.awaitStatistics();
    return site.db.number(
        """
        select (select sum(seq_tup_read) from pg_stat_user_tables where schemaname = 'waybill')
             + (select sum(idx_tup_read) from pg_stat_user_indexes where schemaname = 'waybill')
        """);
  }
}

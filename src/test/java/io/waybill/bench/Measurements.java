package io.waybill.bench;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** What {@code bin/bench} can measure, and which figures it sets beside which. */
final class Measurements {
  /** {@code number} is what follows the colon in {@code NAME:NUMBER}. */
  interface Measurement {
    List<Figure> run(Site site, OptionalInt number) throws Exception;
  }

  record Comparison(String ours, String beside) {}

  private interface Maker {
    Contestant make(Site site, OptionalInt threads, Runnable step) throws Exception;
  }

  static final Map<String, Measurement> ALL = new LinkedHashMap<>();

  /** The members of a group take turns. Together the groups are {@code --all}. */
  static final Map<String, List<String>> GROUPS = new LinkedHashMap<>();

  static final List<Comparison> COMPARISONS =
      List.of(
          new Comparison("waybill", "bare-client"),
          new Comparison("waybill", "db-scheduler"),
          new Comparison("command", "db-scheduler"),
          new Comparison("on-commit", "db-scheduler"),
          new Comparison("waybill", "jobrunr"),
          new Comparison("waybill", "dbos"),
          new Comparison("waybill", "camel"),
          new Comparison("waybill-steps", "dbos-steps"),
          new Comparison("function", "dbos-steps"),
          new Comparison("defaults", "camel"),
          new Comparison("defaults-route", "camel"),
          new Comparison("route-p50", "camel-p50"),
          new Comparison("route-p50", "camel-confirm-only-p50"),
          new Comparison("map", "beside-map"),
          new Comparison("0-tenants", "beside-0-tenants"),
          new Comparison("1-tenant", "beside-1-tenant"),
          new Comparison("100-tenants", "beside-100-tenants"),
          new Comparison("100-tenants", "0-tenants"),
          new Comparison("100000-tenants", "beside-100000-tenants"),
          new Comparison("slow-jobs", "ideal"),
          new Comparison("large-backlog", "small-backlog"),
          new Comparison("console-open", "console-closed"),
          new Comparison("1ms-delay", "no-delay"));

  static {
    endToEnd("bare-client", (site, n, step) -> new BareClient(site, step));
    raised("waybill", Way.FILE);
    endToEnd("db-scheduler", (site, n, step) -> new DbSchedulerPeer(site, n.orElse(32), step));
    endToEnd("jobrunr", (site, n, step) -> new JobRunrPeer(site, n.orElse(64), step));
    endToEnd("dbos", (site, n, step) -> new DbosPeer(site, n.orElse(32), 0, step));
    endToEnd("camel", (site, n, step) -> new CamelPeer(site, n.orElse(32), step));
    group("headline", "bare-client waybill db-scheduler jobrunr dbos camel");

    raised("route", Way.ROUTE);
    raised("http", Way.HTTP);
    raised("http-bulk", Way.HTTP_BULK);
    raised("sql", Way.SQL);
    raised("sql-bulk", Way.SQL_BULK);
    raised("amqp", Way.AMQP);
    raised("amqp-bulk", Way.AMQP_BULK);
    endToEnd(
        "on-commit",
        (site, n, step) -> {
          String options = WaybillWorker.raised(n.orElse(1000)) + "&" + WaybillWorker.ON_COMMIT;
          return WaybillWorker.of(site, options, Way.FILE, step);
        });
    group("ways", "route http http-bulk sql sql-bulk amqp amqp-bulk");
    ALL.put("command", (site, n) -> command(site, n.orElse(200_000)));
    group("paths", "waybill command on-commit db-scheduler");

    endToEnd(
        "waybill-steps", (site, n, step) -> Steps.inRoute(site, n.orElse(1000), oncePerJob(step)));
    endToEnd(
        "function", (site, n, step) -> Steps.inFunction(site, n.orElse(1000), oncePerJob(step)));
    endToEnd(
        "dbos-steps",
        (site, n, step) -> new DbosPeer(site, n.orElse(32), Steps.COUNT, oncePerJob(step)));
    ALL.put("going-on", (site, n) -> Steps.goingOn(site, n.orElse(1000)));
    group("steps", "waybill-steps function dbos-steps going-on");

    atDefaults("defaults", Way.FILE);
    atDefaults("defaults-route", Way.ROUTE);
    endToEnd(
        "uneven",
        (site, n, step) -> WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.FILE, uneven(step)));
    group("untuned", "defaults defaults-route camel:16 uneven");

    ALL.put("waybill-latency", (site, n) -> Latencies.waybill(site));
    ALL.put("camel-latency", (site, n) -> Latencies.camel(site));
    group("latency", "waybill-latency camel-latency");

    ALL.put("history", (site, n) -> History.measure(site, n.orElse(100_000)));
    group("histories", "history:100000 history:10000000");

    ALL.put("parked", (site, n) -> Waits.parked(site, n.orElse(1_000_000)));
    ALL.put("map", (site, n) -> Waits.map(site, n.orElse(10_000)));
    ALL.put("wake", (site, n) -> Waits.wake(site));
    group("waits", "parked:0 parked:1000000 map wake");

    tenants("0-tenants", 0);
    tenants("1-tenant", 1);
    tenants("100-tenants", 100);
    tenants("100000-tenants", 100_000);
    ALL.put("slots", (site, n) -> Tenants.busySlots("slots", site, 1, n.orElse(960)));
    ALL.put("shared-slots", (site, n) -> Tenants.busySlots("shared-slots", site, 3, n.orElse(960)));
    ALL.put("latecomers", (site, n) -> Tenants.latecomers(site));
    group("turns", "0-tenants 1-tenant 100-tenants 100000-tenants slots shared-slots latecomers");

    ALL.put("queues", (site, n) -> Queues.measure(site, n.orElse(200)));
    group("queues", "queues:1 queues:200");

    ALL.put("launches", (site, n) -> Launches.measure(site));
    ALL.put("new-worker", (site, n) -> NewWorker.measure(site, n.orElse(100_000)));
    group("launches", "launches new-worker");

    ALL.put("costs", (site, n) -> Costs.perJob(site));
    ALL.put("processes", (site, n) -> Costs.processes(site));
    ALL.put("slow-jobs", (site, n) -> Conditions.slowJobs(site));
    ALL.put("backlog", (site, n) -> Conditions.backlog(site, n.orElse(1_000_000)));
    ALL.put("delay", (site, n) -> Conditions.distantDatabase(site));
    ALL.put("large-payloads", (site, n) -> Conditions.largePayloads(site));
    ALL.put("console", (site, n) -> Console.measure(site, n.orElse(1_000_000)));
    ALL.put("long-run", (site, n) -> LongRun.measure(site, n.orElse(2)));
    group("rest", "costs processes slow-jobs backlog delay large-payloads console long-run");
  }

  private Measurements() {}

  private static void group(String name, String members) {
    GROUPS.put(name, List.of(members.split(" ")));
  }

  /**
   * Counts a job for each {@link Steps#COUNT} steps, rounding up, so that one repeat spoils a
   * round.
   */
  private static Runnable oncePerJob(Runnable job) {
    var steps = new AtomicLong();
    return () -> {
      if (steps.getAndIncrement() % Steps.COUNT == 0) {
        job.run();
      }
    };
  }

  /** A process's start is part of each round, so the figure depends on the file's size. */
  private static List<Figure> command(Site site, int jobs) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      // The command's own warm-up has too few jobs for the worker's, and makes its class archive.
      rounds.warmUp(worker);
      worker.use(new CommandSender(site));
      return List.of(rounds.inTurns("command", site, worker, () -> jobs));
    }
  }

  /** Jobs of 5 to 20 ms, so that 16 slots could run 1,280 a second. */
  private static Runnable uneven(Runnable step) {
    return () -> {
      Rounds.sleep(Duration.ofNanos(ThreadLocalRandom.current().nextLong(5_000_000, 20_000_000)));
      step.run();
    };
  }

  private static void tenants(String name, int tenants) {
    ALL.put(name, (site, n) -> Tenants.backlog(name, site, tenants, n.orElse(1_000_000)));
  }

  private static void raised(String name, Way way) {
    endToEnd(
        name,
        (site, n, step) -> WaybillWorker.of(site, WaybillWorker.raised(n.orElse(1000)), way, step));
  }

  private static void atDefaults(String name, Way way) {
    endToEnd(name, (site, n, step) -> WaybillWorker.of(site, WaybillWorker.DEFAULTS, way, step));
  }

  private static void endToEnd(String name, Maker maker) {
    ALL.put(
        name,
        (site, threads) -> {
          Rounds rounds = new Rounds();
          try (Contestant contestant = maker.make(site, threads, rounds::step)) {
            return List.of(rounds.inTurns(name, site, contestant));
          }
        });
  }
}

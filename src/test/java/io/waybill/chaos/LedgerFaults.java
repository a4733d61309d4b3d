package io.waybill.chaos;

import io.waybill.support.Database;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A database that answers, but refuses or has forgotten part of what a worker needs. */
final class LedgerFaults {
  private static final String SLOW_RESULT =
      """
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END';
      CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE ON %s
        FOR EACH ROW WHEN (NEW.result::text = '%s') EXECUTE FUNCTION dawdle()
      """;

  private LedgerFaults() {}

  /** The pools keep the connections that they have, so the heartbeats go through them. */
  static void heartbeatRefused(Episode episode) throws Exception {
    Rig rig = episode.rig;
    // The pools must have grown to the load by then.
    episode.awaitFinished(episode.load.burst(20));
    alterRole(rig, "CONNECTION LIMIT 0");
    try (Fault full = new Fault(() -> alterRole(rig, "CONNECTION LIMIT -1"))) {
      List<String> ended = terminate(rig, "query LIKE '%into waybill.worker%'");
      episode.expect(ended.size() == Fleet.SIZE, ended.size() + " heartbeats were found");
      episode.sleep(episode.pace.seconds(15, 6));
      Instant lapsed = Instant.now();
      episode.sleep(episode.pace.seconds(30, 3));
      episode.expect(
          !episode.observer.where("started_at > ?", Timestamp.from(lapsed)).isEmpty(),
          "no job started while the heartbeats were refused");
    }
    episode.healed();
    WorkerFaults.awaitEveryWorker(episode);
    episode.expectNone("interruptions > 0");
  }

  /** Only the result of the job's first call is slow to store, so its second attempt succeeds. */
  static void slowResult(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Job job = episode.load.job(Queue.PLAIN, 0);
    episode.mayRepeat(job.id()::equals);
    Fault held = rig.service.hold();
    episode.load.submit(List.of(job));
    rig.database.execute(
        SLOW_RESULT.formatted(rig.resultsTable(), episode.awaitCall(job).number()));
    try (Fault slow = new Fault(() -> rig.database.execute("DROP FUNCTION dawdle CASCADE"));
        Fault limited = statementTimeout(rig)) {
      Instant start = Instant.now();
      held.close();
      episode.healed();
      episode.awaitFinished(List.of(job.id()));
      episode.expectUnhindered(start, 15);
    }
    episode.expectNone("id = ? AND failures <> 1", job.id());
  }

  /** No job finishes while the replica lags, or it would rightly be committed a second time. */
  static void failover(Episode episode) throws Exception {
    Rig rig = episode.rig;
    var forgotten = new ArrayList<String>();
    // An adopted job has no tenant or group, so the copy lacks only plain jobs, and others' claims.
    try (Fault unbatched = episode.beforeRestore();
        Fault paused = episode.load.tied.pause();
        Fault held = rig.service.hold()) {
      episode.awaitAllHeld();
      episode.mayRepeat(episode.load.tied::owns);
      whileClosed(episode, "CREATE DATABASE replica TEMPLATE %1$s OWNER %1$s");
      forgotten.addAll(episode.backlog(40));
      // The steady load may have taken the other slots while the copy was made.
      Job running = episode.load.job(Queue.NARROW, 0);
      forgotten.addAll(episode.load.submit(List.of(running)));
      episode.awaitSlotsHeld(1);
      episode.mayRepeat(rig.service.heldJobs()::contains);
      whileClosed(episode, "DROP DATABASE %s", "ALTER DATABASE replica RENAME TO %s");
    }
    episode.healed();
    // As the runbook says, since some of the steady load had no message yet.
    episode.load.submit(
        episode.load.accepted().stream()
            .filter(job -> !forgotten.contains(job.id()) && !episode.load.tied.owns(job.id()))
            .toList());
    Patience.until(
        "the forgotten jobs", () -> episode.observer.in("done", "dead").containsAll(forgotten));
  }

  /** Runs statements about the database, whose name they are given, while nobody is in it. */
  private static void whileClosed(Episode episode, String... statements) throws Exception {
    Rig rig = episode.rig;
    Database admin = rig.database.admin();
    String name = rig.database.name();
    try (Fault away = rig.postgres.refuse()) {
      admin.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
      terminate(rig, "true");
      for (String statement : statements) {
        admin.execute(statement.formatted(name));
      }
      admin.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");
      // The suite's own pool tests only a connection that has rested.
      episode.sleep(Duration.ofSeconds(1));
    }
  }

  private static Fault statementTimeout(Rig rig) {
    alterRole(rig, "SET statement_timeout = '2s'");
    rig.postgres.cut();
    return new Fault(
        () -> {
          alterRole(rig, "RESET statement_timeout");
          rig.postgres.cut();
        });
  }

  private static void alterRole(Rig rig, String change) {
    rig.database.admin().execute("ALTER ROLE " + rig.database.name() + " " + change);
  }

  private static List<String> terminate(Rig rig, String condition) {
    return rig.database
        .admin()
        .column(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ? AND "
                + condition,
            rig.database.name());
  }
}

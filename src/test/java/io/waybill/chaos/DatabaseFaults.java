package io.waybill.chaos;

import io.waybill.support.Database;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import io.waybill.support.PostgresProxy;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** A database that is away in one way or another. No job may pay for that. */
final class DatabaseFaults {
  /**
   * The {@code onCommit} transaction, and the group commits of results, claims, parkings and calls.
   */
  private static final List<String> COMMITS =
      List.of(
          "INSERT INTO effect",
          "convert_from(result",
          "set state = 'running'",
          "set state = 'parked'",
          "waybill.begin_calls",
          "waybill.end_calls");

  private static final String SLOW_COMMITS =
      """
      CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON effect
        INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger()
      """;

  private DatabaseFaults() {}

  static void crash(Episode episode) throws Exception {
    var logs = new Logs(episode);
    outage(episode, episode.pace.seconds(60, 8), () -> episode.rig.servers.kill("postgres"));
    logs.expectOneOutage();
  }

  static void readOnly(Episode episode) throws Exception {
    Database admin = episode.rig.database.admin();
    var logs = new Logs(episode);
    outage(
        episode,
        episode.pace.seconds(30, 8),
        () -> {
          setReadOnly(admin, true);
          return new Fault(() -> setReadOnly(admin, false));
        });
    logs.expectOneOutage();
  }

  /** Slow round trips widen the gap in which an early ack would show. */
  static void loseReplies(Episode episode) {
    PostgresProxy postgres = episode.rig.postgres;
    var targets = new ArrayList<String>();
    for (int i = 0; i < episode.pace.pick(4, 1); i++) {
      targets.addAll(COMMITS);
      targets.addAll(Collections.nCopies(episode.pace.pick(3, 1), ""));
    }
    targets.add("waybill.end_waits");
    if (episode.pace.full()) {
      // The jobs of that lease wait for its end.
      targets.add("waybill.take_turns");
    }
    Collections.shuffle(targets, episode.random);
    try (Fault slow = postgres.delay(Duration.ofMillis(30))) {
      for (String sql : targets) {
        try (Fault lost = postgres.loseCommitReply(sql)) {
          lost.awaitHit();
        }
      }
    }
    episode.healed();
  }

  /** The worker is back, and trying again, while its first commit is still going through. */
  static void cutDuringCommit(Episode episode) throws Exception {
    Rig rig = episode.rig;
    rig.database.execute(SLOW_COMMITS);
    try (Fault slow = new Fault(() -> rig.database.execute("DROP FUNCTION linger CASCADE"));
        Connection holder = rig.database.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(7)");
      Patience.until("a commit in progress", () -> isWaitingFor(rig, "advisory"));
      rig.postgres.cut();
      Patience.until("a second try to meet the first", () -> isWaitingFor(rig, "transactionid"));
    }
    episode.healed();
  }

  /** Some connection goes silent inside a transaction, whose locks the server then keeps. */
  static void silence(Episode episode) throws Exception {
    PostgresProxy postgres = episode.rig.postgres;
    Fault commit = postgres.hold("COMMIT");
    commit.awaitHit();
    try (Fault silent = postgres.silence()) {
      commit.close();
      episode.healed();
      episode.awaitFinished(Load.ids(episode.load.accepted()));
      WorkerFaults.awaitEveryWorker(episode);
    }
  }

  /** Jobs finish during an outage longer than the lapse, so their results wait in memory. */
  private static void outage(Episode episode, Duration length, Supplier<Fault> inject)
      throws Exception {
    Fault held = episode.holdCalls();
    episode.backlog(20);
    try (Fault away = inject.get()) {
      held.close();
      episode.sleep(length);
    }
    episode.healed();
    episode.awaitProgress();
  }

  private static boolean isWaitingFor(Rig rig, String lock) {
    return !rig.query("SELECT FROM pg_stat_activity WHERE wait_event = ?", row -> true, lock)
        .isEmpty();
  }

  private static void setReadOnly(Database admin, boolean readOnly) {
    admin.execute("ALTER SYSTEM SET default_transaction_read_only = " + readOnly);
    admin.execute("SELECT pg_reload_conf()");
    Patience.until(
        "the new setting",
        () -> admin.column("SHOW transaction_read_only").contains(readOnly ? "on" : "off"));
  }
}

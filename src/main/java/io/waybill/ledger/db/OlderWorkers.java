package io.waybill.ledger.db;

import io.waybill.runtime.ServerFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps an incompatible migration from running under workers that hold paid results. */
final class OlderWorkers {
  private static final Sql ALIVE = Sql.of(OlderWorkers.class, "older-workers");
  private static final Sql OWNS = Sql.of(OlderWorkers.class, "owns-ledger");
  private static final Sql WANT = Sql.of(OlderWorkers.class, "want-upgrade");

  /** From this version on, a worker stops when it is asked to. */
  private static final int HEEDS = 4;

  private @Nullable Long watchedSinceNanos;

  /** The database was away, so every heartbeat is stale, and no worker need be dead. */
  synchronized void lostSight() {
    watchedSinceNanos = null;
  }

  /**
   * Empty if no worker is alive, and then none can beat until the transaction ends. Otherwise it
   * asks them to stop, and says what the migration waits for.
   */
  Optional<String> shutOut(Ledger ledger, Connection connection, int found, int wanted)
      throws SQLException {
    Row role = OWNS.run(connection, new Parameters()).get(0);
    // It would stop every worker, and then fail.
    if (!role.flag("owns")) {
      throw ledger.halting(
          ServerFailure.refusal(
              "the ledger is from an older release; run `waybill migrate` as its owner, "
                  + role.text("owner"),
              null));
    }
    List<String> alive = alive(connection);
    if (alive.isEmpty()) {
      try (Statement statement = connection.createStatement()) {
        statement.execute("lock table waybill.worker in exclusive mode");
      }
      alive = alive(connection);
    }
    if (alive.isEmpty()) {
      return Optional.empty();
    }
    if (found >= HEEDS) {
      WANT.run(connection, new Parameters().with("version", wanted));
    }
    return Optional.of(
        "the upgrade of the ledger to version %d waits until no older worker is alive (%s); %s"
            .formatted(
                Schema.VERSION,
                String.join(", ", alive),
                found >= HEEDS ? "they stop when their running jobs end" : "stop them"));
  }

  private List<String> alive(Connection connection) throws SQLException {
    return ALIVE.run(connection, new Parameters().with("watched", watched().toMillis())).stream()
        .map(row -> row.text("name"))
        .toList();
  }

  private synchronized Duration watched() {
    long now = System.nanoTime();
    if (watchedSinceNanos == null) {
      watchedSinceNanos = now;
    }
    return Duration.ofNanos(now - watchedSinceNanos);
  }
}

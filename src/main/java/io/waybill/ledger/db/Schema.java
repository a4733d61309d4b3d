package io.waybill.ledger.db;

import io.waybill.runtime.Blocking;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;

/**
 * Creates and upgrades the ledger. Its Flyway history lives inside it, apart from any host's. Older
 * releases can go on using it after any migration whose name lacks the word {@code incompatible}.
 */
public final class Schema {
  /** The number of the last migration. */
  public static final int VERSION = 18;

  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);

  private static final Sql APPLIED = Sql.of(Schema.class, "applied-migrations");
  private static final String LOCK = "hashtext('waybill.migration')";
  private static final int PROBE_MILLIS = 10_000;

  private final Ledger ledger;
  private final int known;
  private final String location;
  private final OlderWorkers olderWorkers = new OlderWorkers();
  private volatile @Nullable Integer lastIncompatible;
  private volatile boolean migrated;

  public Schema(Ledger ledger) {
    this(ledger, VERSION, "classpath:io/waybill/ledger/migrations");
  }

  /** As a release would have it whose migrations, up to {@code known}, are at {@code location}. */
  Schema(Ledger ledger, int known, String location) {
    this.ledger = ledger;
    this.known = known;
    this.location = location;
  }

  /**
   * The version in the database, or 0 if there is no ledger. A wrong URL fails here at once, and so
   * does a ledger that a newer release has made incompatible.
   */
  public int version() {
    try (Connection connection = ledger.unpooled(/* autoCommit= */ true)) {
      connection.setNetworkTimeout(Runnable::run, PROBE_MILLIS);
      return version(connection);
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  /** Refuses a ledger that this release cannot use as it is. */
  public void verify() {
    int found = version();
    if (found < known) {
      throw ServerFailure.refusal(
          (found == 0 ? "the database has no ledger yet" : "the ledger is from an older release")
              + "; run `waybill migrate`, or start a worker",
          null);
    }
  }

  /** Halts the worker if the last incompatible migration that was applied is unknown to it. */
  public void refuseIfNewer(int incompatible) {
    if (incompatible > known) {
      throw ledger.halting(
          ServerFailure.refusal(
              "the ledger has version %d, and this Waybill knows %d; upgrade it"
                  .formatted(incompatible, known),
              null));
    }
  }

  /** Migrates, unless that has succeeded before. */
  public void ensure() {
    if (!migrated) {
      migrate();
      migrated = true;
    }
  }

  /**
   * Brings the ledger up to date, and returns the version that it had. Safe to race. While older
   * workers are in the way it fails as for an outage, and is to be called again soon.
   */
  public int migrate() {
    try {
      return migrateOnce();
    } catch (ServerFailure e) {
      if (!waitsForWorkers(e)) {
        olderWorkers.lostSight();
      }
      throw e;
    } catch (SQLException e) {
      olderWorkers.lostSight();
      throw ledger.explain(e);
    } catch (FlywayException e) {
      throw SqlErrors.find(e)
          .map(ledger::explain)
          .orElseGet(
              () ->
                  ledger.halting(
                      ServerFailure.refusal(
                          "cannot migrate the ledger: " + Texts.rootMessage(e), e)));
    }
  }

  /**
   * The same, for a command that can wait. A worker that was killed counts as alive until it has
   * been watched for a whole lapse.
   *
   * @param told of what the migration waits for, once for each reason
   * @param check run between tries, and throws to give up
   */
  public int migrateWhenAlone(Consumer<String> told, Runnable check) {
    String said = "";
    while (true) {
      try {
        return migrate();
      } catch (ServerFailure e) {
        if (!waitsForWorkers(e)) {
          throw e;
        } else if (!said.equals(e.getMessage())) {
          said = String.valueOf(e.getMessage());
          told.accept(said);
        }
      }
      check.run();
      Blocking.sleep(BETWEEN_TRIES);
    }
  }

  /** Whether {@link #migrate()} failed for older workers. The server's own outage has a cause. */
  public static boolean waitsForWorkers(ServerFailure failure) {
    return failure.isOutage() && failure.getCause() == null;
  }

  private int migrateOnce() throws SQLException {
    Optional<String> unfit = DatabaseFacts.of(ledger).unfit();
    if (unfit.isPresent()) {
      throw ledger.halting(ServerFailure.refusal(unfit.get(), null));
    }
    int found = version();
    if (found >= known) {
      return found;
    }
    // All in one transaction. Behind a pooler, a second connection might never come while racers
    // wait for the lock, and Flyway's search path would be left on a connection that others share.
    try (Transaction transaction =
            new Transaction(ledger, ledger.unpooled(/* autoCommit= */ false), new ThreadLocal<>());
        Statement lock = transaction.shared().createStatement()) {
      Connection connection = transaction.shared();
      // A host's socket timeout, or a role's own, would end a long migration at every try.
      transaction.giveUpAfter(Duration.ZERO);
      lock.execute(Preamble.READ_COMMITTED.and("set local statement_timeout = 0").text());
      // Flyway's own lock does not cover creating the schema and its history table.
      lock.execute("select pg_advisory_xact_lock(" + LOCK + ")");
      found = version(connection);
      // The racer may have been a newer release, whose functions Flyway would replace with ours.
      if (found >= known) {
        return found;
      }
      if (found > 0 && lastIncompatible(connection) > found) {
        Optional<String> wait =
            olderWorkers.shutOut(ledger, connection, found, lastIncompatible(connection));
        if (wait.isPresent()) {
          transaction.commit();
          throw ServerFailure.outage(wait.get(), null);
        }
      }
      flyway(connection).migrate();
      transaction.commit();
      return found;
    }
  }

  private int version(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet history = statement.executeQuery("select to_regclass('waybill.migration')")) {
      if (!history.next() || history.getString(1) == null) {
        return 0;
      }
    }
    Row applied = APPLIED.run(connection, new Parameters()).get(0);
    refuseIfNewer(applied.integer("incompatible"));
    return applied.integer("version");
  }

  /** Kept, because Flyway searches the class path, and a wait asks twice a second. */
  private int lastIncompatible(Connection connection) {
    Integer last = lastIncompatible;
    if (last == null) {
      last =
          Arrays.stream(flyway(connection).info().pending())
              .filter(each -> each.isVersioned() && each.getDescription().contains("incompatible"))
              .mapToInt(each -> each.getVersion().getMajor().intValue())
              .max()
              .orElse(0);
      lastIncompatible = last;
    }
    return last;
  }

  private Flyway flyway(Connection connection) {
    return Flyway.configure(Schema.class.getClassLoader())
        .dataSource(ledger.sourceOf(connection))
        .schemas("waybill")
        .table("migration")
        .locations(location)
        .placeholderReplacement(false)
        .load();
  }
}

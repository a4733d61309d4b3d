package io.waybill.ledger.db;

import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;

/** Creates and upgrades the ledger. Its Flyway history lives inside it, apart from any host's. */
public final class Schema {
  /** The number of the last migration. */
  public static final int VERSION = 4;

  private static final String LOCK = "hashtext('waybill.migration')";
  private static final int PROBE_MILLIS = 10_000;

  private final Ledger ledger;
  private volatile boolean migrated;

  public Schema(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The version in the database, or 0 if there is no ledger. A wrong URL fails here at once. */
  public int version() {
    try (Connection connection = ledger.unpooled(/* autoCommit= */ true);
        Statement statement = connection.createStatement()) {
      connection.setNetworkTimeout(Runnable::run, PROBE_MILLIS);
      return number(statement, "select count(to_regclass('waybill.migration'))") == 0
          ? 0
          : number(statement, "select max(version::int) from waybill.migration where success");
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  /** Refuses a ledger that this release cannot use as it is. */
  public void verify() {
    int found = refuseNewer(version());
    if (found < VERSION) {
      throw ServerFailure.refusal(
          (found == 0 ? "the database has no ledger yet" : "the ledger is from an older release")
              + "; run `waybill migrate`, or start a worker",
          null);
    }
  }

  /** Migrates, unless that has succeeded before. */
  public void ensure() {
    if (!migrated) {
      migrate();
      migrated = true;
    }
  }

  /** Brings the ledger up to date, and returns the version that it had. Safe to race. */
  public int migrate() {
    Optional<String> unfit = DatabaseFacts.of(ledger).unfit();
    if (unfit.isPresent()) {
      throw ledger.halting(ServerFailure.refusal(unfit.get(), null));
    }
    int found = refuseNewer(version());
    if (found == VERSION) {
      return found;
    }
    // All in one transaction. Behind a pooler, a second connection might never come while racers
    // wait for the lock, and Flyway's search path would be left on a connection that others share.
    try (Transaction transaction =
            new Transaction(ledger, ledger.unpooled(/* autoCommit= */ false), new ThreadLocal<>());
        Statement lock = transaction.shared().createStatement()) {
      // A role's timeouts would end a long migration at every try.
      lock.execute(IndexedConnections.READ_COMMITTED + "set local statement_timeout = 0");
      // Flyway's own lock does not cover creating the schema and its history table.
      lock.execute("select pg_advisory_xact_lock(" + LOCK + ")");
      Flyway.configure(Schema.class.getClassLoader())
          .dataSource(ledger.sourceOf(transaction.shared()))
          .schemas("waybill")
          .table("migration")
          .locations("classpath:io/waybill/ledger/migrations")
          .placeholderReplacement(false)
          .load()
          .migrate();
      transaction.commit();
      return found;
    } catch (SQLException e) {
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

  private int refuseNewer(int found) {
    if (found > VERSION) {
      throw ledger.halting(
          ServerFailure.refusal(
              "the ledger has version "
                  + found
                  + ", and this Waybill knows "
                  + VERSION
                  + "; upgrade it",
              null));
    }
    return found;
  }

  private static int number(Statement statement, String sql) throws SQLException {
    try (ResultSet row = statement.executeQuery(sql)) {
      return row.next() ? row.getInt(1) : 0;
    }
  }
}

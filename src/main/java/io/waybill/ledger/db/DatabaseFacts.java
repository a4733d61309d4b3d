package io.waybill.ledger.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the database is, and what Waybill's role may do there.
 *
 * @param durable whether a commit waits for the disk
 * @param canCreate whether the role may create the ledger, or add to it
 * @param canEnter false if the schema exists and is closed to the role
 * @param barred the tables and sequences on which the role lacks a right; null if none
 */
public record DatabaseFacts(
    String role,
    String database,
    String version,
    long versionNumber,
    String encoding,
    boolean readOnly,
    boolean durable,
    boolean canCreate,
    boolean canEnter,
    @Nullable String barred) {
  private static final Sql RIGHTS = Sql.of(DatabaseFacts.class, "rights");

  /** The first with SQL-standard function bodies, which the migrations use. */
  private static final int OLDEST = 14;

  private static final int SILENCE_MILLIS = 10_000;

  /** Asks on a connection of its own, which fails at once and with the server's own reason. */
  public static DatabaseFacts of(Ledger ledger) {
    // In a transaction, because a pooler in statement mode refuses only that.
    try (Connection connection = ledger.unpooled(/* autoCommit= */ false)) {
      connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
      Row row = RIGHTS.run(connection, new Parameters()).get(0);
      connection.rollback();
      return row.as(DatabaseFacts.class);
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  /** Why no ledger can work in this database, and what to do about it. */
  public Optional<String> unfit() {
    if (versionNumber < OLDEST * 10_000L) {
      return Optional.of(
          "the database is PostgreSQL " + version + "; upgrade it to " + OLDEST + " or later");
    } else if (!encoding.equals("UTF8")) {
      return Optional.of(
          "the database's encoding is "
              + encoding
              + ", which cannot hold every id and result; use one created with ENCODING 'UTF8'");
    }
    return Optional.empty();
  }
}

package io.waybill.ledger;

import io.waybill.job.ServerFailure;
import io.waybill.job.Texts;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells, by SQLSTATE, whose fault a database error is. */
final class SqlErrors {
  private SqlErrors() {}

  /** The values in the statement are at fault, so repeating it cannot help. */
  static boolean isDataError(Throwable failure) {
    return hasState(failure, "21", "22", "23", "54", "P0");
  }

  /** A deadlock or a serialization failure: the server is well, and a second try will do. */
  static boolean isConflict(Throwable failure) {
    return hasState(failure, "40");
  }

  /** The server is shutting down, out of resources, read-only, or chose this deadlock victim. */
  static boolean isPassing(Throwable failure) {
    return hasState(failure, "40", "53", "57P", "58", "25006");
  }

  static Optional<SQLException> find(Throwable failure) {
    return sqlCauses(failure).findFirst();
  }

  static ServerFailure explain(String server, SQLException failure) {
    String why = Texts.rootMessage(failure);
    if (hasState(failure, "28", "08004")) {
      return ServerFailure.refusal(
          server + " refused the login: " + why + "; check the user and password in WAYBILL_DB_URL",
          failure);
    } else if (hasState(failure, "3D000")) {
      return ServerFailure.refusal(
          server + " said: " + why + "; create it, or mend WAYBILL_DB_URL", failure);
    } else if (hasState(failure, "42501")) {
      return ServerFailure.refusal(
          server + " said: " + why + "; `waybill check` lists the rights that are missing",
          failure);
    } else if (hasState(failure, "42P01", "3F000")) {
      return ServerFailure.refusal(
          server + " has no ledger yet; run `waybill migrate`, or start a worker", failure);
    } else if (hasState(failure, "08")) {
      return ServerFailure.outage("cannot reach " + server + ": " + why, failure);
    }
    return ServerFailure.outage(server + " said: " + why, failure);
  }

  private static boolean hasState(Throwable failure, String... prefixes) {
    return sqlCauses(failure)
        .map(cause -> String.valueOf(cause.getSQLState()))
        .anyMatch(state -> Stream.of(prefixes).anyMatch(state::startsWith));
  }

  private static Stream<SQLException> sqlCauses(Throwable failure) {
    return Texts.causes(failure).stream()
        .filter(SQLException.class::isInstance)
        .map(SQLException.class::cast);
  }
}

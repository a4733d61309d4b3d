package io.waybill.ledger.db;

import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells, by SQLSTATE, whose fault a database error is. */
public final class SqlErrors {
  /** What can mend an error. */
  enum Kind {
    /** The server is away, read-only or out of resources, or lets nobody in. Waiting can. */
    OUTAGE,
    /** A deadlock, a wait for a lock, or someone's cancel. The server is well; try again. */
    CONFLICT,
    /** The statement took too long, and not for a lock: its values or the server may be why. */
    OVERRUN,
    /** The values in the statement are at fault. Only other values can. */
    DATA,
    /** The schema, a right or the server's set-up is wrong. Only an operator can. */
    BROKEN,
    /** This JVM's heap is full, which the driver reports as if the server's were. */
    NO_MEMORY,
    /** Not the database's error. */
    NONE
  }

  /** A login failed. Its state may be that of a broken schema, as in maintenance, and is not. */
  static final class NoConnection extends SQLException {
    private static final long serialVersionUID = 1L;

    NoConnection(SQLException cause) {
      super(cause.getMessage(), cause.getSQLState(), cause);
    }
  }

  private SqlErrors() {}

  static Kind kind(Throwable failure) {
    if (hasCause(failure, OutOfMemoryError.class)) {
      return Kind.NO_MEMORY;
    } else if (find(failure).isEmpty()) {
      return Kind.NONE;
    } else if (hasCause(failure, NoConnection.class)
        || sqlCauses(failure).allMatch(cause -> cause.getSQLState() == null)) {
      return Kind.OUTAGE;
    } else if (hasState(failure, "57014")) {
      // Only the text tells the two apart. In another language a cancel gets an overrun's tries.
      return says(failure, "user request") ? Kind.CONFLICT : Kind.OVERRUN;
    } else if (hasState(failure, "40", "55P03", "55006")) {
      return Kind.CONFLICT;
    } else if (hasState(failure, "08", "53", "57", "58", "25006", "25P03", "25P04", "XX000")) {
      // Hosted servers and their proxies report a restart as XX000.
      return Kind.OUTAGE;
    } else if (hasState(failure, "09", "21", "22", "23", "25P02", "27", "2F", "38", "39", "44")
        || hasState(failure, "54", "P0")) {
      return Kind.DATA;
    }
    return Kind.BROKEN;
  }

  public static boolean isConflict(Throwable failure) {
    return kind(failure) == Kind.CONFLICT;
  }

  public static boolean isBroken(Throwable failure) {
    return kind(failure) == Kind.BROKEN;
  }

  static boolean isConnectionError(Throwable failure) {
    return hasCause(failure, NoConnection.class)
        || hasState(failure, "08")
        || sqlCauses(failure).allMatch(cause -> cause.getSQLState() == null);
  }

  public static Optional<SQLException> find(Throwable failure) {
    return sqlCauses(failure).findFirst();
  }

  static ServerFailure explain(String server, SQLException failure) {
    String why = Texts.rootMessage(failure);
    String said = server + " said: " + why;
    // PgBouncer gives all of its own errors one state, so only their text tells them apart.
    if (hasState(failure, "28", "08004") || says(failure, "authentication failed")) {
      return ServerFailure.refusal(
          server + " refused the login: " + why + "; check the user and password in WAYBILL_DB_URL",
          failure);
    } else if (hasState(failure, "3D000") || says(failure, "no such database")) {
      return ServerFailure.refusal(said + "; create it, or mend WAYBILL_DB_URL", failure);
    } else if (says(failure, "statement pooling mode")) {
      return ServerFailure.refusal(
          said + "; set PgBouncer's pool_mode to transaction or session", failure);
    } else if (says(failure, "unsupported startup parameter")) {
      return ServerFailure.refusal(
          said + "; PgBouncer does not pass it on, so set it on the role and not in WAYBILL_DB_URL",
          failure);
    } else if (hasState(failure, "42P05", "26000")) {
      return ServerFailure.refusal(
          said + "; behind a pooler such as PgBouncer, connect with prepareThreshold=0", failure);
    } else if (hasCause(failure, CertificateException.class)) {
      return ServerFailure.refusal(
          server
              + " has a certificate that cannot be trusted: "
              + why
              + "; check sslrootcert in WAYBILL_DB_URL",
          failure);
    } else if (hasState(failure, "42501")) {
      return ServerFailure.refusal(
          said + "; `waybill check` lists the rights that are missing", failure);
    } else if (hasState(failure, "42P01", "3F000")) {
      return ServerFailure.refusal(
          said + "; if it has no ledger yet, run `waybill migrate`, or start a worker", failure);
    } else if (hasState(failure, "08")) {
      return ServerFailure.outage("cannot reach " + server + ": " + why, failure);
    }
    return switch (kind(failure)) {
      case BROKEN ->
          ServerFailure.refusal(
              said + "; undo what was changed in the schema waybill or in the server", failure);
      case DATA -> ServerFailure.refusal(said, failure);
      default -> ServerFailure.outage(said, failure);
    };
  }

  private static boolean hasCause(Throwable failure, Class<? extends Throwable> type) {
    return Texts.causes(failure).stream().anyMatch(type::isInstance);
  }

  private static boolean says(Throwable failure, String words) {
    return hasState(failure, "08P01", "57014") && Texts.rootMessage(failure).contains(words);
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

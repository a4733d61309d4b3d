package io.waybill.runtime;

import org.jspecify.annotations.Nullable;

/** The broker or the database did not serve a request. The message is one line with no secret. */
public final class ServerFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean passing;

  private ServerFailure(String message, @Nullable Throwable cause, boolean passing) {
    super(message, cause);
    this.passing = passing;
  }

  /** The server is away or busy, and waiting may be enough. */
  public static ServerFailure outage(String message, @Nullable Throwable cause) {
    return new ServerFailure(message, cause, true);
  }

  /** The server answered and said no: someone has to mend a password, a right or a queue. */
  public static ServerFailure refusal(String message, @Nullable Throwable cause) {
    return new ServerFailure(message, cause, false);
  }

  public boolean isOutage() {
    return passing;
  }
}

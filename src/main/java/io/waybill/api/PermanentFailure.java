package io.waybill.api;

/** Thrown by a route to end its job as {@code dead} at once, because no retry could succeed. */
public class PermanentFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** With no reason. */
  public PermanentFailure() {
    this("the route gave up on the job");
  }

  /** The message becomes the job's error. */
  public PermanentFailure(String message) {
    super(message);
  }

  /** The message becomes the job's error. */
  public PermanentFailure(String message, Throwable cause) {
    super(message, cause);
  }
}

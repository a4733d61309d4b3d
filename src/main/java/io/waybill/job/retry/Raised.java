package io.waybill.job.retry;

/** A failure in another process. Its message begins with that process's own name for it. */
public final class Raised extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Raised(String message) {
    super(message, null, false, false);
  }
}

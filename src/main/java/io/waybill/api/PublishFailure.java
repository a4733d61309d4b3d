package io.waybill.api;

/** Thrown by {@code waybill-publish:} for a publish that the broker did not confirm and route. */
public final class PublishFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String outcome;

  /** With the outcome {@code unknown}. */
  public PublishFailure() {
    this("the publish was not confirmed");
  }

  /** With the outcome {@code unknown}. */
  public PublishFailure(String message) {
    this("unknown", message);
  }

  /** For the given outcome. */
  public PublishFailure(String outcome, String message) {
    super(message);
    this.outcome = outcome;
  }

  /**
   * {@code returned} (no queue is bound), {@code nacked} (the broker refused it) or {@code unknown}
   * (no answer came, and the message may have arrived).
   */
  public String outcome() {
    return outcome;
  }
}

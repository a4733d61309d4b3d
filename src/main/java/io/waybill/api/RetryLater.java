package io.waybill.api;

import java.time.Duration;

/** Thrown by a route to run its job again after a delay, without spending an attempt. */
public class RetryLater extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Duration delay;

  /** Asks for another run after {@code delay}. */
  public RetryLater(Duration delay) {
    this(delay, "the route asked to run again later");
  }

  /** Asks for another run after {@code delay}; the reason is shown in the job's timeline. */
  public RetryLater(Duration delay, String reason) {
    super(reason);
    this.delay = delay.isNegative() ? Duration.ZERO : delay;
  }

  /** How long the job waits before it is dispatched again. */
  public Duration delay() {
    return delay;
  }
}

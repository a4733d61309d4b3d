package io.waybill.job.retry;

import java.time.Duration;

/**
 * Sends a job back until a model or a service is resumed, or a budget has room, while its queue
 * goes on.
 */
public final class UntilResumed extends SentBack {
  private static final long serialVersionUID = 1L;

  /** In case no worker is left that would probe. */
  private static final Duration AT_MOST = Duration.ofHours(1);

  final String target;

  public UntilResumed(String target, String reason) {
    super(AT_MOST, reason);
    this.target = target;
  }
}

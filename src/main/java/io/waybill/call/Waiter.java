package io.waybill.call;

import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.job.retry.SentBack;
import io.waybill.job.retry.UntilResumed;
import io.waybill.ledger.calls.Target;
import java.time.Duration;

/**
 * A step that waits at a {@link TargetLimiter}.
 *
 * @param pausesQueue whether the route chose the target, so that the queue's other jobs need it too
 * @param sinceNanos when the step began
 */
record Waiter(Attempt attempt, boolean pausesQueue, long sinceNanos) {
  /** A call that only needs its turn gets it sooner, so a stop lets a job make its next call. */
  private static final Duration SHORT = Duration.ofMillis(250);

  /** Whether it should go back to its queue, and not wait on. */
  boolean isOutOfPatience(long waitingSinceNanos) {
    long now = System.nanoTime();
    return attempt.isOver()
        || (attempt.starts().wantsWaitsEnded() && now - waitingSinceNanos > SHORT.toNanos())
        || now - sinceNanos > attempt.starts().patience().toNanos();
  }

  /** Sends the job back for as long as {@code pause} lasts. */
  RetryLater turnedBack(Target target, Attempt.Pause pause, String why) {
    if (!pausesQueue) {
      return new UntilResumed(target.key(), why);
    }
    // Otherwise the whole backlog would run the steps before this one in vain.
    attempt.starts().limitBy(pause);
    return new SentBack(why);
  }
}

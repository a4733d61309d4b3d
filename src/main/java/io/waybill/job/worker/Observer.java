package io.waybill.job.worker;

import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.retry.RetryPolicy.Outcome;

/**
 * Hears what one process does, for its metrics. It is called on a job's path, and must be quick.
 */
public interface Observer {
  default void published(String queue, PublishOutcome outcome) {}

  default void settled(String queue, Receipt receipt) {}

  /** A delivery was for a job that is already done. */
  default void duplicate(String queue) {}

  /** The user's route returned, threw or was cut short. */
  default void ran(String queue, long nanos) {}

  /** A result was committed, this long after the route gave it. */
  default void done(String queue, long commitNanos) {}

  /** An attempt ended at a wait, and that was committed. */
  default void parked(String queue) {}

  /** A failure was committed. */
  default void failed(String queue, Outcome outcome) {}
}

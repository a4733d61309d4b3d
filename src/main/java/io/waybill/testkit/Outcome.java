package io.waybill.testkit;

import io.waybill.job.JobState;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of one delivery. The job is shown as the ledger held it at the moment of the ack or
 * nack. For a message that was set aside, it is the dead job that keeps the message.
 *
 * @param sent what the worker told the broker
 * @param ran whether the job was claimed for this delivery
 * @param state where the job stands
 * @param attempts the attempts spent on the job so far
 * @param result the result read back from its JSON: a Map, List, String, Number or Boolean
 * @param error the last attempt's error, until the job is done
 * @param delay how long a pending job would wait for its next attempt
 * @param reused the steps that were answered from checkpoints, in order, as {@code show} names them
 */
public record Outcome(
    Sent sent,
    boolean ran,
    JobState state,
    int attempts,
    @Nullable Object result,
    @Nullable String error,
    Duration delay,
    List<String> reused) {

  /** What a worker can tell the broker of a delivery. */
  public enum Sent {
    /** {@code basic.ack(multiple=false)}. */
    ACK,
    /** {@code basic.nack(multiple=false, requeue=false)}. */
    NACK,
    /** Neither: the broker takes the message back when the channel closes. */
    NOTHING
  }
}

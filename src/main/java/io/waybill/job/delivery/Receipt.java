package io.waybill.job.delivery;

/**
 * The record of how one delivery was settled.
 *
 * @param job the job's number in the ledger
 * @param dispatch the dispatch number that the message carried, or 0
 * @param sent false if the channel was gone. AMQP has no reply to a settlement, so this is all that
 *     can be known
 * @param reason why, if it was not simply the end of an attempt; else empty
 */
public record Receipt(
    long job,
    Direction direction,
    int dispatch,
    String channel,
    long tag,
    boolean redelivered,
    Settlement required,
    boolean sent,
    String reason) {

  /** Which queue the delivery came from. */
  public enum Direction {
    DELIVERY,
    LETTER
  }

  /** What a consumer can tell the broker. */
  public enum Settlement {
    ACK,
    NACK
  }
}

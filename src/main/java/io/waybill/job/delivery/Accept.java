package io.waybill.job.delivery;

/** Which messages a queue takes as jobs. */
public enum Accept {
  /** Also those of a plain AMQP publisher. */
  ANY,
  /** Only those submitted through Waybill. */
  LEDGER
}

package io.waybill.ops;

import io.waybill.job.BadInput;

/** The request cannot be squared with a job that the ledger holds, and changed nothing. */
public final class Conflict extends BadInput {
  private static final long serialVersionUID = 1L;

  Conflict(String message) {
    super(message);
  }
}

package io.waybill.job;

import io.waybill.runtime.text.BadInput;

/** The request cannot be squared with a job that the ledger holds, and changed nothing. */
public final class Conflict extends BadInput {
  private static final long serialVersionUID = 1L;

  public Conflict(String message) {
    super(message);
  }
}

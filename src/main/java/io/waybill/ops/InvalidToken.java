package io.waybill.ops;

import io.waybill.job.BadInput;

/** The secret is not that of a live token. */
public final class InvalidToken extends BadInput {
  private static final long serialVersionUID = 1L;

  InvalidToken(String message) {
    super(message);
  }
}

package io.waybill.ops.access;

import io.waybill.runtime.text.BadInput;

/** The secret is not that of a live token. */
public final class InvalidToken extends BadInput {
  private static final long serialVersionUID = 1L;

  InvalidToken(String message) {
    super(message);
  }
}

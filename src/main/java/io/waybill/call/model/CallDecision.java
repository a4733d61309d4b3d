package io.waybill.call.model;

import io.waybill.ledger.models.Calls.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What one call means for the ledger and for its job.
 *
 * @param detail what went wrong, in the provider's words; null if nothing did
 * @param result the route's new body, when {@code next} is {@code RESULT}
 */
record CallDecision(Outcome outcome, Next next, @Nullable String detail, @Nullable Object result) {
  enum Next {
    RESULT,
    /** The job is not at fault, and calls again when the model's hold has ended. */
    WAIT,
    FAIL,
    DIE
  }

  CallDecision(Outcome outcome, Next next, String detail) {
    this(outcome, next, detail, null);
  }
}

package io.waybill.call;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * What one call means for the ledger and for its job.
 *
 * @param next what follows if this is the job's own doing
 * @param detail what went wrong, in the server's words; null if nothing did
 * @param result the route's new body, when {@code next} is {@code RESULT}
 */
public record CallDecision(
    Outcome outcome, Fault fault, Next next, @Nullable String detail, @Nullable Value result) {

  /** Whose doing a bad ending is. */
  public enum Fault {
    /** The call got through, so whatever is wrong is the job's. */
    THROUGH,
    /** The job's, though it shows nothing of other calls. */
    JOB,
    /** Nobody's: all calls must slow down. */
    RATE,
    /** It depends on whether other calls get through. */
    UNCLEAR
  }

  /** What becomes of the job. */
  public enum Next {
    RESULT,
    /** It calls again later, and spends no attempt. */
    DELAY,
    FAIL,
    DIE
  }

  public CallDecision(Outcome outcome, Fault fault, Next next, String detail) {
    this(outcome, fault, next, detail, null);
  }

  /** A reply that becomes the route's body. {@code flaw} is what is wrong with it all the same. */
  public static CallDecision result(JsonNode body, @Nullable String flaw) {
    try {
      Value value = new Value(Json.MAPPER.writeValueAsBytes(body), true);
      return new CallDecision(
          flaw == null ? Outcome.OK : Outcome.UNUSABLE, Fault.THROUGH, Next.RESULT, flaw, value);
    } catch (JsonProcessingException e) {
      return unusable(Next.DIE, "the reply cannot be kept: " + Json.problem(e));
    }
  }

  public static CallDecision unusable(Next next, String why) {
    return new CallDecision(Outcome.UNUSABLE, Fault.THROUGH, next, why);
  }
}

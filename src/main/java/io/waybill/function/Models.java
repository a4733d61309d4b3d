package io.waybill.function;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.call.model.ModelOptions;

/** Makes functions' model calls. A route test registers mocks as this context plugin. */
public interface Models {
  /**
   * Refuses options that do not fit the settings.
   *
   * @param name the function's for this call
   * @param body text, or a whole request
   * @param stepId names the calls whose earlier replies show what this one may cost
   */
  Checkpoints.Work work(
      Attempt attempt, String name, ModelOptions options, JsonNode body, String stepId);
}

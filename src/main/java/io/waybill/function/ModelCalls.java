package io.waybill.function;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Batched;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.call.model.ModelComponent;
import io.waybill.call.model.ModelOptions;
import io.waybill.call.model.ModelStep;
import io.waybill.function.FunctionRecord.Named;
import io.waybill.function.Run.Call;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;

/** A function's model calls, which take the same path as those of {@code waybill-model:}. */
final class ModelCalls {
  private final Attempt attempt;
  private final NamedCalls calls;
  private final Checkpoints checkpoints;
  private final Models models;
  private final String stepId;

  ModelCalls(
      Attempt attempt, NamedCalls calls, Checkpoints checkpoints, Models models, String stepId) {
    this.attempt = attempt;
    this.calls = calls;
    this.checkpoints = checkpoints;
    this.models = models;
    this.stepId = stepId;
  }

  /** The models that the settings name, unless a test has put others in their place. */
  static Models models(CamelContext context) {
    Models mocked = context.getCamelContextExtension().getContextPlugin(Models.class);
    if (mocked != null) {
      return mocked;
    }
    ModelComponent component = context.getComponent("waybill-model", ModelComponent.class);
    return (attempt, name, options, body, stepId) -> {
      ModelStep step = component.step(options);
      if (options.model() == null) {
        step.chooseModel();
      }
      return step.prepare(body, stepId).work(attempt);
    };
  }

  /** {@code body} is text or a whole request. The options are read only if the call is made. */
  Value call(String name, JsonNode body, Supplier<ModelOptions> options) {
    return calls.work(
        name, Kind.MODEL, (call, named) -> ask(call, named, body, Misuse.ifRefused(options)));
  }

  private Value ask(Call call, Named named, JsonNode body, ModelOptions options) throws Exception {
    if (!body.isTextual() && !options.text().equals(ModelOptions.ForText.NONE)) {
      throw new Misuse(
          "'%s' sends a whole request as it is, so system, maxTokens and the other options for text cannot apply; put them in the request"
              .formatted(named.name));
    } else if (options.batch() != null) {
      FunctionWaits.refuseInsideStep(call, named);
    }
    Checkpoints.Work work =
        Misuse.ifRefused(() -> models.work(attempt, named.name, options, body, stepId));
    Role role = new Role(Kind.MODEL, Part.OUTPUT);
    try {
      return checkpoints.output(
          new CostlyStep(named.name, named.name, true, true, role, null),
          calls.record.id(named.name, Part.OUTPUT),
          work);
    } catch (Batched batched) {
      FunctionWaits.refuseInsideStep(call, named);
      // Its request is stored when the job parks, and only a later run can have its reply.
      while (true) {
        call.await(new Run.InBatch(options.name(), batched));
      }
    }
  }
}

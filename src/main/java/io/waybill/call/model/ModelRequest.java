package io.waybill.call.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.ReplyRoom;
import io.waybill.call.CallDecision;
import io.waybill.call.Request;
import io.waybill.call.wire.Post;
import io.waybill.call.wire.Reply;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Estimate;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.runtime.text.Json;
import io.waybill.trace.JobSpan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A prompt on its way to one NAME's server. */
final class ModelRequest implements Request {
  private final ModelSettings settings;
  private final Meter meter;
  private final Prompt prompt;

  /** Camel's id for the step that sends it; null for a probe. */
  private final @Nullable String step;

  final byte[] body;

  ModelRequest(ModelSettings settings, Meter meter, Prompt prompt, @Nullable String step) {
    this.settings = settings;
    this.meter = meter;
    this.prompt = prompt;
    this.step = step;
    try {
      body = Json.MAPPER.writeValueAsBytes(prompt.json());
    } catch (JsonProcessingException e) {
      throw new PermanentFailure("the request cannot be written as JSON: " + Json.problem(e));
    }
  }

  @Override
  public String model() {
    return prompt.model();
  }

  @Override
  public String path() {
    return prompt.api().path;
  }

  @Override
  public Post post(UUID callId) {
    String key = settings.key();
    return key == null
        ? new Post(settings.url(prompt.api()), Map.of(), List.of(), body)
        : new Post(
            settings.url(prompt.api()),
            Map.of("Authorization", "Bearer " + key),
            List.of(key),
            body);
  }

  @Override
  public Estimate estimate() {
    return meter.estimate(prompt, Objects.toString(step, ""));
  }

  @Override
  public JobSpan span(JobSpan attempt) {
    return GenAi.start(attempt, settings.name(), prompt);
  }

  @Override
  public void describe(JobSpan span, @Nullable Reply reply, Bill bill) {
    GenAi.describe(span, reply, bill);
  }

  @Override
  public CallDecision judge(Reply reply, ReplyRoom room) throws Exception {
    room.grow(ReplyTable.innerFootprint(prompt, reply));
    return ReplyTable.judge(prompt, reply);
  }

  @Override
  public Bill bill(Outcome outcome, @Nullable Reply reply) {
    return meter.bill(prompt, outcome, reply, step != null);
  }
}

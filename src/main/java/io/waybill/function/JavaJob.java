package io.waybill.function;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.api.CallOptions;
import io.waybill.api.Job;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.body.Binding;
import io.waybill.attempt.body.Bodies;
import io.waybill.function.AnswerSchemas.Answer;
import io.waybill.job.Claim;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link Job} of a Java function. It only turns values into JSON and back. */
final class JavaJob implements Job {
  private final FunctionRun run;
  private final Claim claim;

  JavaJob(FunctionRun run) {
    this.run = run;
    this.claim = run.attempt.claim();
  }

  @Override
  public String id() {
    return claim.id();
  }

  @Override
  public String queue() {
    return claim.queue();
  }

  @Override
  public @Nullable String tenant() {
    return claim.owners().tenant();
  }

  @Override
  public int attempt() {
    return claim.attempt();
  }

  @Override
  public Map<String, Object> headers() {
    try {
      return Bodies.readHeaders(claim.headers());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public <T> T step(String name, Class<T> type, KeyedStep<? extends T> code) {
    Value output =
        run.calls.work(
            name,
            Kind.STEP,
            (call, named) -> {
              Object made = code.run(run.calls.record.id(name, Part.OUTPUT).toString());
              return new Value(
                  Misuse.ifRefused(() -> write("output of '" + name + "'", made)), true);
            });
    try {
      return read(tree(output), type, "the output of '" + name + "'");
    } catch (PermanentFailure misfit) {
      // The step has had its effect, so the function must not take this for the step's failure.
      throw run.calls.refuse(String.valueOf(misfit.getMessage()));
    }
  }

  @Override
  public <T> T model(String name, String prompt, Class<T> type, CallOptions options) {
    Answer answer =
        type == String.class || options.asMap().containsKey("schema")
            ? null
            : run.parts.schemas().of(type);
    JsonNode reply =
        tree(
            run.models.call(
                name,
                TextNode.valueOf(prompt),
                () ->
                    LiteralOptions.read(options.asMap(), answer == null ? null : answer.schema())));
    return read(
        answer != null && answer.isWrapped() && reply.has("value") ? reply.get("value") : reply,
        type,
        "the answer of '" + name + "'");
  }

  @Override
  public <T> T model(String name, Map<String, ?> request, Class<T> type, CallOptions options) {
    Value reply =
        run.models.call(
            name,
            tree("request of '" + name + "'", request),
            () -> LiteralOptions.read(options.asMap(), null));
    return read(tree(reply), type, "the reply of '" + name + "'");
  }

  @Override
  public <T> T waitFor(
      String name, Class<T> type, @Nullable Object about, @Nullable Duration timeout) {
    String what = "the signal '" + name + "'";
    Value signal =
        run.waits.signal(
            name,
            tree("subject of '" + name + "'", about),
            timeout,
            sent -> {
              try {
                var unused = read(tree(sent), type, what);
              } catch (PermanentFailure misfit) {
                throw new Misuse(misfit.getMessage() + "; send it again, and replay the job");
              }
            });
    return read(tree(signal), type, what);
  }

  @Override
  public void sleep(String name, Duration time) {
    run.waits.sleep(name, time);
  }

  @Override
  public <T> List<T> map(String name, String queue, Iterable<?> items, Class<T> type) {
    return tree(run.waits.map(name, queue, items, /* continues= */ false))
        .valueStream()
        .map(result -> result(name, result, type))
        .toList();
  }

  @Override
  public <T> List<Child<T>> tryMap(String name, String queue, Iterable<?> items, Class<T> type) {
    return tree(run.waits.map(name, queue, items, /* continues= */ true))
        .valueStream()
        .map(
            child ->
                new Child<T>(
                    child.path("state").asText(),
                    child.hasNonNull("result") ? result(name, child.get("result"), type) : null,
                    child.path("error").textValue()))
        .toList();
  }

  @Override
  public String submit(String name, String queue, Object payload) {
    return tree(run.submit(name, queue, payload)).asText();
  }

  ProxyJob asProxy() {
    return new ProxyJob(run);
  }

  private <T> T result(String map, JsonNode result, Class<T> type) {
    return read(result, type, "a result of '" + map + "'");
  }

  /** It is null only for JSON's null, which the function's own types may allow. */
  @SuppressWarnings({"unchecked", "NullAway"})
  private <T> T read(JsonNode json, Class<T> type, String what) {
    return (T)
        Binding.read(
            run.exchange,
            json,
            Binding.type(type),
            fault -> new PermanentFailure(what + " " + fault));
  }

  private byte[] write(String what, @Nullable Object value) {
    return run.parts.bodies().write(run.exchange, what, value);
  }

  private JsonNode tree(String what, @Nullable Object value) {
    try {
      return tree(new Value(write(what, value), true));
    } catch (BadInput e) {
      throw run.calls.refuse(String.valueOf(e.getMessage()));
    }
  }

  private static JsonNode tree(Value value) {
    try {
      return Json.MAPPER.readTree(value.bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

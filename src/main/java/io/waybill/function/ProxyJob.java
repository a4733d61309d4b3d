package io.waybill.function;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.job.Claim;
import io.waybill.job.payload.Footprint;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The job of a {@link ProxyFunction}. Its calls are those of {@code Job}, under the same rules, but
 * values stay JSON. Each needs a thread of its own, which is not the function's.
 */
public final class ProxyJob {
  /** Has a step's code run, and gives its output. */
  public interface Code {
    byte[] run(OpenStep step, String key) throws Exception;
  }

  /** A step whose code is running, and may make calls of its own. */
  public final class OpenStep {
    private final Run.Call call;

    private OpenStep(Run.Call call) {
      this.call = call;
    }

    public <T> T inside(Supplier<T> calls) {
      return run.run.inside(call, calls);
    }
  }

  private final FunctionRun run;

  ProxyJob(FunctionRun run) {
    this.run = run;
  }

  /** For an output that comes when no run is there to take it. */
  public static Checkpoint lateOutput(Claim claim, String name, byte[] output) {
    return new Checkpoint(
        claim,
        Checkpoints.idOf(claim, name, 0),
        name,
        new Value(output, true),
        new Role(Kind.STEP, Part.OUTPUT));
  }

  public Attempt attempt() {
    return run.attempt;
  }

  /** Before the first call. The job parks only when {@code idleness} agrees. */
  public void parkOnlyIf(Idleness idleness) {
    run.run.parkOnlyIf(idleness);
  }

  public byte[] step(String name, Code code) {
    return run.calls
        .work(
            name,
            Kind.STEP,
            (call, named) -> {
              String key = run.calls.record.id(name, Part.OUTPUT).toString();
              return new Value(code.run(new OpenStep(call), key), true);
            })
        .bytes();
  }

  public byte[] model(String name, JsonNode body, Map<String, Object> options) {
    return run.models.call(name, body, () -> LiteralOptions.read(options, null)).bytes();
  }

  public byte[] waitFor(String name, JsonNode about, @Nullable Duration timeout) {
    return run.waits.signal(name, about, timeout, any -> {}).bytes();
  }

  public void sleep(String name, Duration time) {
    run.waits.sleep(name, time);
  }

  public byte[] map(String name, String queue, Iterable<?> items, boolean continues) {
    return run.waits.map(name, queue, items, continues).bytes();
  }

  public byte[] submit(String name, String queue, Object payload) {
    return run.submit(name, queue, payload).bytes();
  }

  /** For a step's code to throw if it has broken a rule. The job is then dead. */
  public static RuntimeException misuse(String why) {
    return new Misuse(why);
  }

  /** Makes the job dead, unless its run has another reason to end. */
  public void refuse(String why) {
    sendBack(new RunFailed(new PermanentFailure(why)));
  }

  /** Ends the run once its open steps have ended, unless it has another reason to end. */
  public void sendBack(SentBack why) {
    try (Run.Call call = run.run.begin()) {
      var unused = call.end(why);
    } catch (Abandoned overAlready) {
      // The first reason stands.
    }
  }

  Object read(byte[] result) throws Exception {
    try (ReplyRoom room = new ReplyRoom(run.attempt.replies(), "result")) {
      room.grow(Footprint.ofJson(result));
      return Objects.requireNonNullElse(
          Bodies.read(new Value(result, true)), NullNode.getInstance());
    } catch (IOException | NumberFormatException e) {
      throw new PermanentFailure("the result cannot be read as JSON: " + Json.problem(e));
    }
  }
}

package io.waybill.function.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.api.WaitTimedOut;
import io.waybill.function.Abandoned;
import io.waybill.function.ProxyJob;
import io.waybill.job.Limits;
import io.waybill.job.payload.JsonCopy;
import io.waybill.job.retry.Raised;
import io.waybill.job.retry.SentBack;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** One call of a remote function on its job, from its message to its answer. */
final class RemoteCall {
  private static final List<String> WAITS = List.of("wait", "sleep", "map");
  private static final List<String> OTHERS = List.of("step", "model", "submit");

  final long id;
  private final RunWire wire;
  private final Grant grant;
  private final ProxyJob job;
  private final Line asked;
  private final String type;
  private final String name;
  private final ProxyJob.@Nullable OpenStep outer;

  /** How a step's code has ended, or that a wait has been given up. */
  private final CompletableFuture<Line> ended = new CompletableFuture<>();

  /** The function's return can no longer keep it from being made, unless it is a wait. */
  final CompletableFuture<Boolean> begun = new CompletableFuture<>();

  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();
  private volatile ProxyJob.@Nullable OpenStep open;
  private byte @Nullable [] handedIn;
  private @Nullable Thread waiting;

  /** {@code around} is the step in which it is made. */
  RemoteCall(ProxyJob job, RunWire wire, Grant grant, Line asked, @Nullable RemoteCall around) {
    this.job = job;
    this.wire = wire;
    this.grant = grant;
    this.asked = asked;
    type = asked.type();
    if (!WAITS.contains(type) && !OTHERS.contains(type)) {
      throw new BadInput("there is no message '" + Texts.error(type) + "'");
    }
    id = asked.number("call");
    if (id < 1) {
      throw new BadInput("a run's calls are numbered from 1");
    }
    name = asked.text("name");
    outer = around == null ? null : around.open;
  }

  /** The value of an {@code output}, or else what a {@code failure} stands for. */
  static byte[] outcome(Line ending) {
    if (ending.type().equals("output")) {
      return ending.value();
    }
    String error = Texts.error(ending.text("error"));
    switch (ending.text("kind")) {
      case "permanent" -> throw new PermanentFailure(error);
      case "later" ->
          throw new RetryLater(Durations.parse("the delay", ending.text("delay")), error);
      case "misuse" -> throw new BadInput(error);
      default -> throw new Raised(error);
    }
  }

  /** A step's output in the form that is recorded. */
  static byte[] checked(String name, byte[] output) {
    Limits.checkSize("output of '" + name + "'", output.length);
    try {
      return JsonCopy.of(output);
    } catch (IOException e) {
      throw new BadInput("the output of '" + name + "' is not JSON: " + Json.problem(e));
    }
  }

  /** Blocks until it is answered. {@code letGo} is run before a wait that may be long. */
  @SuppressWarnings("ReferenceEquality") // The same bytes need not be sent back.
  void make(Runnable letGo) {
    Runnable beforeWaiting =
        () -> {
          begun.complete(true);
          letGo.run();
        };
    try {
      byte[] value = outer == null ? call(beforeWaiting) : outer.inside(() -> call(beforeWaiting));
      wire.send(head("value"), value == handedIn ? null : value);
    } catch (PermanentFailure failure) {
      wire.send(
          head("failed")
              .put("error", failure.getMessage())
              .put("timedOut", failure instanceof WaitTimedOut),
          null);
    } catch (BadInput misuse) {
      job.refuse(String.valueOf(misuse.getMessage()));
      wire.send(head("abandoned"), null);
    } catch (Abandoned | CancellationException over) {
      wire.send(head("abandoned"), null);
    } finally {
      synchronized (this) {
        waiting = null;
      }
      begun.complete(true);
      answered.complete(true);
    }
  }

  /** {@code done} is run once the call has been answered. */
  void end(Line ending, Runnable done) {
    synchronized (this) {
      ended.complete(ending);
      if (waiting != null) {
        waiting.interrupt();
      }
    }
    var unused = answered.thenRun(done);
  }

  void giveUp(SentBack why) {
    ended.completeExceptionally(why);
  }

  private byte[] call(Runnable beforeWaiting) {
    if (WAITS.contains(type)) {
      beforeWaiting.run();
      synchronized (this) {
        if (ended.isDone()) {
          throw new CancellationException();
        }
        waiting = Thread.currentThread();
      }
    }
    return switch (type) {
      case "step" -> job.step(name, this::runThere);
      case "model" -> model(beforeWaiting);
      case "wait" -> job.waitFor(name, tree("subject"), asked.has("time") ? time() : null);
      case "sleep" -> {
        job.sleep(name, time());
        yield new byte[] {'n', 'u', 'l', 'l'};
      }
      case "map" -> job.map(name, queue(), items(), asked.flag("continues"));
      default -> job.submit(name, queue(), tree("payload"));
    };
  }

  /** Deaf to interrupts, since an output that comes after a timeout is still recorded. */
  private byte[] runThere(ProxyJob.OpenStep step, String key) throws InterruptedException {
    open = step;
    begun.complete(true);
    wire.send(head("go").put("key", key), null);
    try {
      Line ending = ended.join();
      var unused = Thread.interrupted();
      if (ending.has("kind") && ending.text("kind").equals("cancelled")) {
        throw new InterruptedException();
      }
      byte[] output = checked(name, outcome(ending));
      handedIn = output;
      return output;
    } catch (BadInput misuse) {
      throw ProxyJob.misuse(String.valueOf(misuse.getMessage()));
    } catch (CompletionException none) {
      throw (SentBack) none.getCause();
    }
  }

  private byte[] model(Runnable beforeWaiting) {
    JsonNode call = tree("request");
    JsonNode body = call.path("body");
    JsonNode given = call.path("options");
    if (!body.isTextual() && !body.isObject()) {
      throw new BadInput("'" + name + "' needs text, or an object that is a whole request");
    }
    grant.checkModel(given.path("model").asText("default"));
    given.path("fallback").forEach(other -> grant.checkModel(other.asText()));
    if (given.has("batch")) {
      beforeWaiting.run();
    }
    Map<String, Object> options = new HashMap<>();
    given.properties().forEach(option -> options.put(option.getKey(), option.getValue()));
    return job.model(name, body, options);
  }

  private JsonNode items() {
    JsonNode items = tree("list");
    if (!items.isArray()) {
      throw new BadInput("the map '" + name + "' needs a list");
    }
    return items;
  }

  private JsonNode tree(String what) {
    return asked.tree(what + " of '" + name + "'");
  }

  private Duration time() {
    return Durations.parse("the time of '" + name + "'", asked.text("time"));
  }

  private String queue() {
    return grant.checkQueue(asked.text("queue"));
  }

  private ObjectNode head(String answer) {
    return wire.head(answer).put("call", id);
  }
}

package io.waybill.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.body.Binding;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.BodyOrigin;
import io.waybill.attempt.body.JobExchanges;
import io.waybill.attempt.checkpoint.Batched;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.function.Run.Awaited;
import io.waybill.job.Conflict;
import io.waybill.job.Limits;
import io.waybill.job.Wait;
import io.waybill.job.payload.Format;
import io.waybill.ledger.checkpoints.CheckpointLedger.Entry;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.ledger.waits.ParkingLedger.Begun;
import io.waybill.ledger.waits.ParkingLedger.Open;
import io.waybill.runtime.Halt;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import io.waybill.waiting.Parking;
import io.waybill.waiting.WaitingStep;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;

/**
 * One run of a function at its step of a route: from its input to its result, its wait or its
 * failure.
 */
final class FunctionRun {
  static final String SCHEME = "waybill-function";

  /** The order in which people are told of a job's waits: first the one that they can end. */
  private static final List<Wait.Kind> TOLD =
      List.of(Wait.Kind.SIGNAL, Wait.Kind.CHILDREN, Wait.Kind.BATCH, Wait.Kind.TIME);

  /**
   * What the runs at one step share.
   *
   * @param sender sends to the route's own endpoints
   */
  record Parts(Bodies bodies, Models models, ProducerTemplate sender, AnswerSchemas schemas) {}

  final Exchange exchange;
  final Attempt attempt;
  final Parts parts;
  final Run run;
  final NamedCalls calls;
  final ModelCalls models;
  final FunctionWaits waits;
  private final Parking parking;
  private final Checkpoints checkpoints;
  private final WaitingStep step;
  private final FunctionRecord record;

  FunctionRun(Exchange exchange, Parts parts) throws Exception {
    this.exchange = exchange;
    this.parts = parts;
    attempt = Attempt.of(exchange, SCHEME);
    parking = Parking.of(exchange, SCHEME);
    step = parking.current(exchange, SCHEME);
    checkpoints = Checkpoints.of(exchange);
    record = new FunctionRecord(attempt, checkpoints);
    run = new Run(attempt);
    calls = new NamedCalls(attempt, run, record);
    models = new ModelCalls(attempt, calls, checkpoints, parts.models(), step.name());
    waits = new FunctionWaits(attempt, calls, parking);
  }

  /** The input that is on record, or else the body, which goes on record if it fits the type. */
  @Nullable Object input(JavaType type) throws Exception {
    Entry recorded = record.input();
    if (recorded == null) {
      Value value = parts.bodies().value(exchange, "input of " + step.address());
      Object body = exchange.getMessage().getBody();
      Object typed;
      try {
        typed = Binding.recordedInput(exchange, value, type);
      } catch (PermanentFailure | AskAgain misfit) {
        // Only the body itself shows whether it is the payload, or a reply that can be asked for
        // again.
        var unused = Binding.input(exchange, body, type);
        throw misfit;
      }
      Value stands = record.keepInput(step.name(), value);
      return Arrays.equals(stands.bytes(), value.bytes()) ? typed : recordedInput(stands, type);
    } else if (!recorded.name().equals(step.name()) && parking.hasStep(recorded.name())) {
      throw new RunFailed(
          new PermanentFailure(
              "it has run %s, and has now come to %s; a job runs one function, so replay it with --fresh"
                  .formatted(recorded.name(), step.name())));
    }
    return recordedInput(recorded.value(), type);
  }

  /** Runs the function on this thread, and leaves the exchange with its result, or at its wait. */
  void complete(Callable<?> function) throws Exception {
    Object result = null;
    Throwable thrown = null;
    run.start();
    try {
      result = function.call();
    } catch (Throwable e) {
      Halt.ifOutOfMemory(e);
      thrown = e;
    }
    List<Awaited> parkedFor;
    try {
      parkedFor = run.end();
    } finally {
      if (!attempt.isCutShort()) {
        record.markUnasked();
      }
    }
    if (!parkedFor.isEmpty()) {
      park(parkedFor);
    } else if (thrown == null) {
      record.passFailures();
      exchange.getMessage().setBody(result);
      BodyOrigin.answeredBy(exchange, null);
    } else if (Texts.causes(thrown).stream().anyMatch(AskAgain.class::isInstance)) {
      throw new RunFailed(new PermanentFailure(NamedCalls.ASK_AGAIN));
    } else if (thrown instanceof Error error) {
      throw error;
    } else {
      throw thrown instanceof Exception failure ? failure : new ExecutionException(thrown);
    }
  }

  /** A step that adds a job under the step's own key, and gives that. */
  Value submit(String name, String queue, Object payload) {
    return calls.work(
        name,
        Kind.SUBMIT,
        (call, named) -> {
          String uri = "waybill:" + Misuse.ifRefused(() -> Limits.checkQueue(queue));
          // The number, since a queue that was deleted can have a job of the same id again.
          String id =
              UUID.nameUUIDFromBytes(
                      (attempt.claim().seq() + " " + record.id(name, Part.OUTPUT)).getBytes(UTF_8))
                  .toString();
          Exchange submit = JobExchanges.create(exchange.getFromEndpoint(), ExchangePattern.InOnly);
          submit.setProperty(Attempt.PROPERTY, attempt);
          submit.getMessage().setHeader(WaybillHeaders.SUBMIT_ID, id);
          // A route's text is JSON already, and a function's is a value like any other.
          boolean quoted =
              payload instanceof String && parking.ledger().formatOf(queue) == Format.JSON;
          submit.getMessage().setBody(quoted ? TextNode.valueOf((String) payload) : payload);
          try {
            Failures.throwIfAny(parts.sender().send(uri, submit));
          } catch (Conflict added) {
            // By a run that ended before it could record that, and whose payload differed.
          }
          return new Value(Json.MAPPER.writeValueAsBytes(id), true);
        });
  }

  private @Nullable Object recordedInput(Value value, JavaType type) throws IOException {
    BodyOrigin.answeredBy(exchange, null);
    return Binding.recordedInput(exchange, value, type);
  }

  private void park(List<Awaited> all) throws Exception {
    List<Batched> batched = new ArrayList<>();
    List<Begun> begun = new ArrayList<>();
    List<Wait> told = new ArrayList<>();
    List<Duration> deadlines = new ArrayList<>();
    for (Awaited awaited : all) {
      if (awaited instanceof Run.InBatch batch) {
        batched.add(batch.call());
        told.add(new Wait(Wait.Kind.BATCH, batch.model(), null));
      } else if (awaited instanceof Run.InLedger wait) {
        begun.add(wait.begun());
        told.add(wait.begun().waitsFor());
        if (wait.left() != null) {
          Duration left = wait.left().minusNanos(System.nanoTime() - wait.lookedAt());
          deadlines.add(left.isNegative() ? Duration.ZERO : left.plusMillis(1));
        }
      }
    }
    parking.stopAt(
        step,
        Collections.min(told, Comparator.comparing(wait -> TOLD.indexOf(wait.kind()))),
        new Open(
            batched.stream().map(Batched::callId).toList(),
            batched.stream().map(Batched::request).filter(Objects::nonNull).toList(),
            begun,
            deadlines.isEmpty() ? null : Collections.min(deadlines)),
        checkpoints.savedIds());
  }
}

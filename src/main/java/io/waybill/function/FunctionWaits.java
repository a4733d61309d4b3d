package io.waybill.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.function.FunctionRecord.Named;
import io.waybill.function.Run.Call;
import io.waybill.job.Limits;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable.Outcome;
import io.waybill.job.payload.Content;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.ParkingLedger.Begun;
import io.waybill.ledger.waits.ParkingLedger.ChildList;
import io.waybill.ledger.waits.ParkingLedger.Look;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Json;
import io.waybill.trace.JobSpan;
import io.waybill.waiting.Children;
import io.waybill.waiting.Parking;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A function's signals, sleeps and maps. Each is put on record when it begins, and when it is over.
 */
final class FunctionWaits {

  private static final Value NOTHING = new Value("null".getBytes(UTF_8), true);

  /**
   * What was asked for by the run that began a wait. The ledger reads some of these fields too.
   *
   * @param millis the time until its deadline
   * @param continues whether a map goes on after a child that is not done
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record Terms(
      @Nullable JsonNode about,
      @Nullable Long millis,
      @Nullable String queue,
      boolean continues,
      int children,
      int first) {}

  private final Attempt attempt;
  private final NamedCalls calls;
  private final FunctionRecord record;
  private final ParkingLedger ledger;
  private final Children children;

  /** Held while a map is made, since each numbers its children on from the one before. */
  private final ReentrantLock mapping = new ReentrantLock();

  FunctionWaits(Attempt attempt, NamedCalls calls, Parking parking) {
    this.attempt = attempt;
    this.calls = calls;
    record = calls.record;
    ledger = parking.ledger();
    children = parking.children();
  }

  /**
   * Gives the signal's value.
   *
   * @param check may refuse a value before it goes on record, so that its sender can correct it
   */
  Value signal(String name, JsonNode about, @Nullable Duration timeout, Consumer<Value> check) {
    return calls.call(
        name,
        Kind.SIGNAL,
        (call, named) -> {
          Misuse.ifRefused(() -> Limits.checkSignal(name));
          Long millis = timeout == null ? null : millis(named, timeout);
          Terms terms =
              begin(
                  call, named, new Terms(about.isNull() ? null : about, millis, null, false, 0, 0));
          if (!isSame(Objects.requireNonNullElse(terms.about(), NullNode.getInstance()), about)) {
            throw new Misuse(
                "the signal '%s' was asked about something else than now, so its answer cannot count; make what it is about in a step"
                    .formatted(name));
          }
          await(call, named, Wait.Kind.SIGNAL, name, terms, check);
        });
  }

  void sleep(String name, Duration time) {
    calls.call(
        name,
        Kind.SLEEP,
        (call, named) -> {
          Terms terms = begin(call, named, new Terms(null, millis(named, time), null, false, 0, 0));
          await(call, named, Wait.Kind.TIME, "", terms, any -> {});
        });
  }

  /** Gives the list of results; with {@code continues}, each with its child's state and error. */
  Value map(String name, String queue, Iterable<?> items, boolean continues) {
    return calls.call(
        name,
        Kind.MAP,
        (call, named) -> {
          refuseInsideStep(call, named);
          if (named.part(Part.BEGUN) == null) {
            record.beforeNewCall(Kind.MAP);
            makeChildren(named, Misuse.ifRefused(() -> Limits.checkQueue(queue)), items, continues);
          }
          Terms terms = terms(named);
          if (terms.continues() != continues) {
            throw new Misuse(
                "the map '%s' has changed in whether it goes on after a failed child; give it another name"
                    .formatted(name));
          }
          await(
              call,
              named,
              Wait.Kind.CHILDREN,
              Objects.requireNonNull(terms.queue()),
              terms,
              any -> {});
        });
  }

  static void refuseInsideStep(Call call, Named named) {
    if (call.isInsideStep()) {
      throw new Misuse(
          "'%s' waits inside a step, which would run again from its top; move the wait out of the step"
              .formatted(named.name));
    }
  }

  private Terms begin(Call call, Named named, Terms wanted) throws Exception {
    refuseInsideStep(call, named);
    if (named.part(Part.BEGUN) == null) {
      record.beforeNewCall(named.kind);
      record.save(named, Part.BEGUN, json(wanted));
    }
    return terms(named);
  }

  private void makeChildren(Named named, String queue, Iterable<?> items, boolean continues)
      throws Exception {
    mapping.lockInterruptibly();
    try (JobSpan span = attempt.span().send(queue)) {
      List<byte[]> payloads = children.payloads(items, queue, "list of '" + named.name + "'");
      span.with("messaging.batch.message_count", payloads.size());
      Terms terms = new Terms(null, null, queue, continues, payloads.size(), 0);
      CompletableFuture<Boolean> made =
          ledger.beginMap(
              record.checkpoint(named, Part.BEGUN, json(terms)),
              new ChildList(attempt.claim(), queue, payloads, span.toStore()));
      // join ignores an interrupt. Leaving early could give the next map's children the same
      // places.
      if (!attempt.clock().waiting(made::join) || !record.reread(named, Part.BEGUN)) {
        throw new SentBack("the job was cancelled, or its claim had lapsed");
      }
    } finally {
      mapping.unlock();
    }
  }

  private void await(
      Call call, Named named, Wait.Kind kind, String key, Terms terms, Consumer<Value> check)
      throws Exception {
    if (named.hasOutcome()) {
      return;
    }
    Wait wait =
        new Wait(kind, key, terms.millis() == null ? null : Duration.ofMillis(terms.millis()));
    Begun begun =
        new Begun(record.id(named.name, Part.BEGUN), wait, terms.first(), terms.children());
    Look look = look(begun);
    while (look.outcome() == Outcome.NOT_OVER) {
      call.await(new Run.InLedger(begun, look.left(), System.nanoTime()));
      look = look(begun);
    }
    call.goOn();
    if (look.outcome() == Outcome.TIMED_OUT) {
      record.save(named, Part.FAILURE, wait.timedOut());
    } else if (look.notDone() != null && !terms.continues()) {
      // Without the child's own error, which an erasure of the child could not take off the record.
      record.save(named, Part.FAILURE, children.failure(key, look.notDone(), /* quotes= */ false));
    } else {
      Value output = output(named, look, terms);
      check.accept(output);
      record.save(named, Part.OUTPUT, output);
    }
  }

  private Value output(Named named, Look look, Terms terms) throws Exception {
    if (named.kind == Kind.SLEEP) {
      return NOTHING;
    } else if (named.kind == Kind.SIGNAL) {
      return new Value(Objects.requireNonNull(look.signal()).getBytes(UTF_8), true);
    }
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), "outcome of '" + named.name + "'")) {
      Value results =
          json(children.results(terms.first(), terms.children(), terms.continues(), room));
      record.checkSize(results.bytes().length);
      return results;
    }
  }

  private Look look(Begun begun) throws Exception {
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), "signal")) {
      return room.read(
              ReplyRoom.FIRST_READ,
              most -> ledger.look(attempt.claim(), begun, most),
              answer -> answer.filter(look -> look.signal() == null).map(Look::size).orElse(0L))
          .orElseThrow(() -> new SentBack("the job was replayed fresh, or erased"));
    }
  }

  private static long millis(Named named, Duration time) {
    if (time.compareTo(Durations.LONGEST) > 0) {
      throw new Misuse("'" + named.name + "' would wait for longer than the limit of ten years");
    }
    return time.isNegative() ? 0 : time.toMillis();
  }

  private static boolean isSame(JsonNode one, JsonNode other) throws IOException {
    return Arrays.equals(
        Content.valueDigest(json(one).bytes()), Content.valueDigest(json(other).bytes()));
  }

  private static Terms terms(Named named) throws IOException {
    return Json.MAPPER.readValue(
        Objects.requireNonNull(named.part(Part.BEGUN)).bytes(), Terms.class);
  }

  private static Value json(Object value) throws IOException {
    return new Value(Json.MAPPER.writeValueAsBytes(value), true);
  }
}

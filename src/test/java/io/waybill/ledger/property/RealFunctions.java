package io.waybill.ledger.property;

import static io.waybill.ledger.property.FunctionStep.OPEN;
import static io.waybill.ledger.property.FunctionStep.SENT_BACK;
import static io.waybill.ledger.property.RealLedger.DELAY;
import static io.waybill.ledger.property.RealLedger.QUEUE;
import static io.waybill.ledger.property.RealLedger.ROOM;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.job.JobState;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.Role;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.support.ClockedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Keeps a record through the ledger's classes, and decides as {@code FunctionRun}'s parts do. */
final class RealFunctions {
  static final StepTable.Step STEP = new StepTable.Step("function", "waybill-function:f");
  private static final ObjectMapper JSON = new ObjectMapper();

  private final RealLedger real;
  private final ClockedPostgres clock;
  private final CheckpointLedger checkpoints;
  private final ParkingLedger parking;

  RealFunctions(RealLedger real, ClockedPostgres clock) {
    this.real = real;
    this.clock = clock;
    checkpoints = real.queue.checkpoints();
    parking = real.queue.parking();
  }

  /** One name in one attempt. */
  private record Named(RealAttempt attempt, String name, Kind kind) {
    UUID id(Part part) {
      return attempt.idOf(name + " " + (part == Part.FAILURE ? Part.OUTPUT : part));
    }

    Checkpoint checkpoint(Part part, String text) {
      attempt.saved = true;
      var value = new CheckpointLedger.Value(text.getBytes(UTF_8), false);
      return new Checkpoint(attempt.claim, id(part), name, value, new Role(kind, part));
    }
  }

  String work(FunctionStep.Work step) {
    RealAttempt attempt = real.attempt(step.attempt());
    goOn(attempt);
    return decide(
        new Named(attempt, step.name(), Kind.STEP),
        step.fails() ? Part.FAILURE : Part.OUTPUT,
        new String(attempt.output(), UTF_8));
  }

  String await(FunctionStep.Await step) {
    Kind kind =
        switch (step.kind()) {
          case SIGNAL -> Kind.SIGNAL;
          case CHILDREN -> Kind.MAP;
          default -> Kind.SLEEP;
        };
    Named named = new Named(real.attempt(step.attempt()), step.name(), kind);
    Optional<CheckpointLedger.Entry> outcome = read(named, Part.OUTPUT);
    if (outcome.isPresent()) {
      return give(named, outcome.get());
    } else if (read(named, Part.BEGUN).isEmpty() && !begin(named, step)) {
      return SENT_BACK;
    }
    JsonNode terms = json(read(named, Part.BEGUN).orElseThrow());
    var begun =
        new ParkingLedger.Begun(
            named.id(Part.BEGUN),
            new Wait(
                step.kind(),
                kind == Kind.SIGNAL ? step.name() : kind == Kind.MAP ? QUEUE : "",
                terms.has("millis") ? DELAY : null),
            terms.path("first").asInt(),
            terms.path("children").asInt());
    return parking
        .look(named.attempt().claim, begun, ROOM)
        .join()
        .map(look -> judge(named, begun, look, step.lenient()))
        .orElse(SENT_BACK);
  }

  private boolean begin(Named named, FunctionStep.Await step) {
    RealAttempt attempt = named.attempt();
    goOn(attempt);
    if (named.kind() != Kind.MAP) {
      String terms = step.hasTime() ? "{\"millis\":" + DELAY.toMillis() + "}" : "{}";
      return checkpoints.save(named.checkpoint(Part.BEGUN, terms)).join()
          != CheckpointLedger.Saved.LATE;
    }
    String terms = "{\"queue\":\"%s\",\"children\":%d}".formatted(QUEUE, step.children());
    var children =
        new ParkingLedger.ChildList(
            attempt.claim, QUEUE, real.payloadsOfChildren(attempt.job, step.children()), null);
    return parking.beginMap(named.checkpoint(Part.BEGUN, terms), children).join();
  }

  private String judge(
      Named named, ParkingLedger.Begun begun, ParkingLedger.Look look, boolean lenient) {
    RealAttempt attempt = named.attempt();
    if (look.outcome() == WaitTable.Outcome.NOT_OVER) {
      attempt.openWaits.add(begun);
      Optional.ofNullable(look.left())
          .ifPresent(left -> attempt.deadlines.add(clock.now().plus(left)));
      return OPEN;
    } else if (look.outcome() == WaitTable.Outcome.TIMED_OUT) {
      return decide(named, Part.FAILURE, "timeout");
    } else if (named.kind() != Kind.MAP) {
      return decide(
          named, Part.OUTPUT, String.valueOf(RealLedger.spellingOf(attempt.job, look.signal())));
    } else if (look.notDone() != null && !lenient) {
      String first = parking.children(attempt.claim, look.notDone().first(), 1).get(0).id();
      String why = "its child '%s' in %s is not done: %d";
      return decide(named, Part.FAILURE, why.formatted(first, QUEUE, look.notDone().count()));
    }
    List<ParkingLedger.Child> children =
        parking.children(attempt.claim, begun.first(), begun.children());
    List<JobState> states = children.stream().map(ParkingLedger.Child::state).toList();
    if (!states.stream().allMatch(state -> lenient ? state.isFinished() : state == JobState.DONE)) {
      return SENT_BACK;
    }
    String names = children.stream().map(child -> real.nameOf(child.id())).toList().toString();
    return decide(named, Part.OUTPUT, names.replace(attempt.job, "") + states);
  }

  private String decide(Named named, Part part, String text) {
    Checkpoint own = named.checkpoint(part, text);
    return switch (checkpoints.save(own).join()) {
      case LATE -> SENT_BACK;
      case FIRST ->
          give(named, new CheckpointLedger.Entry(named.name(), own.role(), own.value(), false));
      case MAYBE_SECOND -> give(named, read(named, part).orElseThrow());
    };
  }

  private static String give(Named named, CheckpointLedger.Entry outcome) {
    if (outcome.role().part() == Part.FAILURE) {
      named.attempt().toPass.add(named.checkpoint(Part.PASSED, ""));
    }
    return outcome.role().part().word()
        + " "
        + new String(outcome.value().bytes(), UTF_8).replaceFirst("^its child .*: ", "");
  }

  private void goOn(RealAttempt attempt) {
    attempt.toPass.forEach(mark -> checkpoints.save(mark).join());
    attempt.toPass.clear();
  }

  private Optional<CheckpointLedger.Entry> read(Named named, Part part) {
    return checkpoints.record(named.attempt().claim, named.id(part), ROOM).join().all().stream()
        .findAny();
  }

  void recover(int number) {
    checkpoints.forgetFailures(real.attempt(number).claim);
    real.attempt(number).failures = 0;
  }

  boolean park(int number) {
    RealAttempt attempt = real.attempt(number);
    Wait told =
        attempt.openWaits.isEmpty()
            ? new Wait(Wait.Kind.BATCH, "m", null)
            : attempt.openWaits.get(0).waitsFor();
    Duration wakeIn =
        attempt.deadlines.stream()
            .min(Instant::compareTo)
            .map(
                first ->
                    Duration.ofMillis(Math.max(0, Duration.between(clock.now(), first).toMillis())))
            .orElse(null);
    var open =
        new ParkingLedger.Open(attempt.openCalls, attempt.requests, attempt.openWaits, wakeIn);
    return real.park(attempt, STEP, told, List.of(), open);
  }

  private static JsonNode json(CheckpointLedger.Entry entry) {
    try {
      return JSON.readTree(entry.value().bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

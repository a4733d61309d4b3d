package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.ledger.property.BatchStep.Attend;
import io.waybill.ledger.property.BatchStep.Deed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stored requests and their batches, as docs/reference/batches.md describes them. */
final class BatchesModel {
  private static final int NOBODY = 0;

  enum State {
    GATHERING,
    CREATING,
    OPEN,
    CLOSING,
    REMOVED
  }

  static final class Batch {
    final int number;
    final List<ModelCall> lines = new ArrayList<>();

    /** Those that have ever attended to it. */
    final Set<Integer> workers = new HashSet<>();

    State state = State.GATHERING;
    int length;
    int worker;

    /** The worker that gathered it, until that has come to the create. */
    int sender;

    boolean isAtProvider;
    boolean wasOpened;

    Batch(int number) {
      this.number = number;
    }
  }

  final Map<Integer, Batch> all = new TreeMap<>();
  private final Model model;

  /** The batch that a request is in, or was in when it ended. */
  private final Map<ModelCall, Batch> batchOf = new HashMap<>();

  BatchesModel(Model model) {
    this.model = model;
  }

  /** From the step's first request since a replay, until one expires or two are refused. */
  int deadline(ModelAttempt attempt, CallStep.Ask step) {
    List<ModelCall> earlier =
        model.calls.where(
            call ->
                call.asks(attempt.job, attempt.stage, step.request())
                    && call.length > 0
                    && call.number > attempt.job.callsAtReplay);
    if (earlier.stream().anyMatch(call -> call.outcome.equals("expired"))
        || earlier.stream().filter(call -> call.outcome.equals("rejected")).count() >= 2) {
      return model.now;
    }
    return (earlier.isEmpty() ? model.now : earlier.get(0).startedAt) + step.batch();
  }

  boolean isStored(ModelAttempt attempt, String request) {
    return stored().stream().anyMatch(call -> call.asks(attempt.job, attempt.stage, request));
  }

  /** In the transaction that parks the attempt's job. */
  void store(ModelAttempt attempt) {
    model
        .calls
        .where(call -> call.attempt.equals(attempt) && call.outcome.equals(ModelCall.HELD))
        .forEach(call -> call.outcome = ModelCall.BATCHED);
  }

  /** Requests that travel together wake their job once, when the last has ended or moved on. */
  boolean mustWake(ModelAttempt parked, String request) {
    List<ModelCall> own = model.calls.where(call -> call.asks(parked.job, parked.stage, request));
    Batch last = own.isEmpty() ? null : batchOf.get(own.get(own.size() - 1));
    return !isStored(parked, request)
        && (last == null || in(last).stream().noneMatch(call -> call.isOf(parked.job)));
  }

  List<ModelCall> unsent() {
    return stored().stream().filter(call -> !batchOf.containsKey(call)).toList();
  }

  /** The ledger chooses the order of the lines. */
  void gather(BatchStep.Gather step, List<String> bodies) {
    model
        .calls
        .where(call -> call.outcome.equals(ModelCall.HELD) && !call.attempt.holdsClaim())
        .forEach(model.calls::takeBack);
    for (ModelCall call : unsent()) {
      if (call.deadline <= model.now && isWanted(call)) {
        call.end("expired", 0);
      } else if (call.deadline <= model.now) {
        model.calls.takeBack(call);
      }
    }

    boolean begun =
        all.values().stream()
            .anyMatch(each -> each.state == State.GATHERING && each.length == step.length());
    List<ModelCall> alike =
        unsent().stream().filter(call -> !begun && call.length == step.length()).toList();
    int deadline = alike.stream().mapToInt(call -> call.deadline).min().orElse(0);
    Map<String, ModelCall> wanted = new HashMap<>();
    for (ModelCall call : alike) {
      if (call.deadline == deadline && isWanted(call)) {
        wanted.put(call.body(), call);
      } else if (call.deadline == deadline) {
        model.calls.takeBack(call);
      }
    }
    assertThat(bodies)
        .as("the batch's requests")
        .containsExactlyInAnyOrderElementsOf(wanted.keySet());
    if (!bodies.isEmpty()) {
      Batch batch = new Batch(step.batch());
      batch.length = step.length();
      batch.worker = step.worker();
      batch.sender = step.worker();
      batch.workers.add(step.worker());
      bodies.forEach(body -> batch.lines.add(wanted.get(body)));
      batch.lines.forEach(call -> batchOf.put(call, batch));
      all.put(batch.number, batch);
    }
  }

  List<Integer> take(int worker) {
    List<Integer> taken = new ArrayList<>();
    for (Batch batch : all.values()) {
      boolean isFree = batch.worker == worker || batch.worker != RealLedger.WORKER;
      if (isFree && batch.state != State.REMOVED && batch.sender != worker) {
        batch.worker = worker;
        batch.workers.add(worker);
        taken.add(batch.number);
      }
    }
    return taken;
  }

  /** Whether a worker could come to do that, if need be on what it read long ago. */
  boolean allows(Attend step) {
    Batch batch = all.get(step.batch());
    if (batch == null || !batch.workers.contains(step.worker())) {
      return false;
    } else if (batch.sender == step.worker()) {
      return step.deed() == Deed.CREATE || step.deed() == Deed.CREATE_AND_LOSE_THE_ANSWER;
    }
    return switch (step.deed()) {
      case CREATE, CREATE_AND_LOSE_THE_ANSWER -> false;
      case FIND, GIVE_UP -> batch.isAtProvider;
      case ANSWER_FIRST, ANSWER_ALL, REJECT_LAST -> batch.wasOpened;
      case CLOSE -> batch.wasOpened || !batch.isAtProvider;
      case CLEAR, LEAVE -> true;
    };
  }

  String attend(Attend step) {
    Batch batch = all.get(step.batch());
    boolean isOwn = batch.worker == step.worker() && batch.state != State.REMOVED;
    String said = "";
    switch (step.deed()) {
      case CREATE -> said = create(batch, isOwn) ? "sent, " + open(batch) : "not sent, ";
      case CREATE_AND_LOSE_THE_ANSWER -> said = create(batch, isOwn) ? "sent, " : "not sent, ";
      case FIND -> said = open(batch);
      case ANSWER_FIRST -> answer(batch, batch.lines.get(0));
      case ANSWER_ALL -> batch.lines.forEach(call -> answer(batch, call));
      case REJECT_LAST ->
          end(batch, batch.lines.get(batch.lines.size() - 1), "rejected", 0, Seen.REFUSAL);
      case GIVE_UP, CLOSE -> {
        if (isOwn) {
          if (step.deed() == Deed.GIVE_UP) {
            in(batch).forEach(call -> end(batch, call, "unknown", null, null));
          }
          batch.state = State.CLOSING;
        }
      }
      case CLEAR -> {
        if (batch.state == State.CLOSING) {
          in(batch).forEach(batchOf::remove);
          batch.state = State.REMOVED;
        }
      }
      case LEAVE -> batch.worker = isOwn ? NOBODY : batch.worker;
    }
    return batch.worker != step.worker() || batch.state == State.REMOVED
        ? said + "not its own"
        : said
            + batch.state
            + (in(batch).stream().anyMatch(BatchesModel::isWanted) ? " and wanted" : "");
  }

  /** A request whose job has no more use for it breaks the sending off. */
  private boolean create(Batch batch, boolean isOwn) {
    batch.sender = NOBODY;
    if (!isOwn || batch.state != State.GATHERING) {
      return false;
    }
    batch.isAtProvider =
        batch.lines.stream().allMatch(call -> call.attempt.job.keeps(call.attempt.stage));
    batch.state = batch.isAtProvider ? State.CREATING : State.CLOSING;
    return batch.isAtProvider;
  }

  private static String open(Batch batch) {
    if (batch.state == State.CREATING) {
      batch.state = State.OPEN;
      batch.wasOpened = true;
    }
    return batch.wasOpened && batch.state != State.REMOVED ? "opened, " : "given up, ";
  }

  private void answer(Batch batch, ModelCall call) {
    if (end(batch, call, "ok", CallStep.COST / 2, Seen.replyTo(call.body()))) {
      model.calls.noteReply();
    }
  }

  /** Only once, and only while the request is in that batch. */
  private boolean end(
      Batch batch, ModelCall call, String outcome, @Nullable Integer cost, @Nullable String reply) {
    if (!in(batch).contains(call)) {
      return false;
    }
    call.end(outcome, cost);
    if (reply != null) {
      call.save(reply);
    }
    return true;
  }

  private List<ModelCall> in(Batch batch) {
    return stored().stream().filter(call -> batch.equals(batchOf.get(call))).toList();
  }

  private List<ModelCall> stored() {
    return model.calls.where(call -> call.outcome.equals(ModelCall.BATCHED));
  }

  private static boolean isWanted(ModelCall call) {
    return !call.attempt.job.state.isFinished() && call.attempt.job.keeps(call.attempt.stage);
  }
}

package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Wait;
import io.waybill.ledger.property.CallStep.Told;
import io.waybill.ledger.property.CallStep.Told.What;
import io.waybill.ledger.property.WaitsModel.Awaited;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which calls may start, as docs/reference/refusals.md describes it. The times between a pause's
 * tries, and a lane's wait, are all over in the next hour.
 */
final class CallsModel {
  private static final int LONG_AGO = -1000;
  private static final int MOST_GUESSES = 3;

  private final Model model;
  private final List<ModelCall> calls = new ArrayList<>();
  private final Map<String, Integer> laneHeldAt = new HashMap<>();

  /** The call whose refusal began the pause, if there is one. */
  private @Nullable ModelCall pausedBy;

  private int pausedAt;
  private int triedAt = LONG_AGO;
  private int repliedAt = LONG_AGO;
  private int latestThrough;
  int started;

  CallsModel(Model model) {
    this.model = model;
  }

  /** In a pause the ledger has some choice, which this judges. */
  void ask(CallStep.Ask step, Told told, @Nullable Boolean stillPaused) {
    ModelAttempt attempt = model.attempts.get(step.attempt());
    if (isPaused() && Boolean.FALSE.equals(stillPaused)) {
      assertThat(model.now).as("a pause is forgotten only in time").isGreaterThan(pausedAt);
      assertThat(model.waits.of(Awaited.PAUSE))
          .as("jobs that wait for a forgotten pause")
          .isEmpty();
      pausedBy = null;
    }
    assertThat(stillPaused).as("paused").isIn(null, isPaused());
    assertThat(told).isIn(answersTo(attempt, step));
    switch (told.what()) {
      case REUSED, LATER, FENCED -> {}
      case MUST_WAIT -> attempt.mustWait = Awaited.of(told, attempt.job);
      case SENT, PROBE_SENT -> {
        triedAt = isPaused() && !model.waits.isOverdue(attempt) ? model.now : triedAt;
        attempt.inFlight = start(attempt, told.what() == What.SENT ? step.request() : null, 0);
      }
      case HELD, IN_A_BATCH -> {
        if (told.what() == What.HELD) {
          int deadline = model.batches.deadline(attempt, step);
          start(attempt, step.request(), step.batch()).deadline = deadline;
        }
        attempt.used.add(step.request());
        attempt.openRequests.add(step.request());
      }
    }
  }

  private List<Told> answersTo(ModelAttempt attempt, CallStep.Ask step) {
    ModelJob job = attempt.job;
    String saved =
        attempt.rerun && job.keeps(attempt.stage) ? job.checkpoints.get(step.request()) : null;
    if (saved != null && !saved.equals(Seen.REFUSAL)) {
      return List.of(Told.reused(saved));
    } else if (saved != null && attempt.holdsClaim()) {
      job.checkpoints.remove(step.request());
    } else if (saved == null && attempt.rerun && model.batches.isStored(attempt, step.request())) {
      return List.of(Told.of(What.IN_A_BATCH));
    }
    List<String> full = model.money.over(job).stream().filter(model.money::isFull).toList();
    if (!attempt.holdsClaim()) {
      return List.of(Told.of(What.FENCED));
    } else if (!full.isEmpty()) {
      return full.stream().map(key -> Told.mustWait(Wait.Kind.BUDGET, key)).toList();
    } else if (step.batch() > 0
        && model.batches.deadline(attempt, step) > model.now
        && !mustGuess(job)) {
      return List.of(Told.of(What.HELD));
    }
    return answersToDirectCall(attempt);
  }

  private List<Told> answersToDirectCall(ModelAttempt attempt) {
    boolean overdue = model.waits.isOverdue(attempt);
    if (!overdue && isHeld(attempt.job.lane())) {
      return List.of(Told.mustWait(Wait.Kind.RATE_LIMIT, ""));
    } else if (overdue || !isPaused()) {
      int guesses = where(call -> call.isGuess && call.outcome.equals(ModelCall.IN_FLIGHT)).size();
      return List.of(
          Told.of(mustGuess(attempt.job) && guesses >= MOST_GUESSES ? What.LATER : What.SENT));
    }
    Told waits = Told.mustWait(Wait.Kind.PAUSE, "");
    if (attempt.patience == null) {
      // A new job may try early.
      return pausedAt == model.now ? List.of(waits) : List.of(waits, Told.of(What.SENT));
    }
    return isTryDue() ? List.of(Told.of(What.SENT), Told.of(What.PROBE_SENT)) : List.of(waits);
  }

  void hear(int number, CallStep.Answer answer) {
    ModelAttempt attempt = model.attempts.get(number);
    ModelCall call = attempt.inFlight;
    attempt.inFlight = null;
    if (answer == CallStep.Answer.REPLIES) {
      call.end("ok", CallStep.COST);
      latestThrough = Math.max(latestThrough, call.number);
      pausedBy = isPaused() && call.number < pausedBy.number ? pausedBy : null;
      if (call.request != null) {
        call.save(Seen.output(attempt.job.name, number));
        noteReply();
        attempt.replied = true;
        attempt.patience = null;
      }
      return;
    }
    call.end("rejected", 0);
    attempt.refused = true;
    if (answer == CallStep.Answer.LIMITS && call.request != null) {
      laneHeldAt.put(attempt.job.lane(), model.now);
    } else if (answer == CallStep.Answer.HAS_NO_QUOTA) {
      if (!isPaused() && call.number > latestThrough) {
        pausedBy = call;
        pausedAt = model.now;
      }
      attempt.mustWait = Awaited.PAUSE;
    } else {
      attempt.mustWait = Awaited.REFUSAL;
    }
  }

  /** Says whether anything held the model's jobs up. */
  boolean resume() {
    boolean changed =
        isPaused()
            || laneHeldAt.containsValue(model.now)
            || !model.waits.of(Awaited.REFUSAL).isEmpty();
    pausedBy = null;
    laneHeldAt.clear();
    model.waits.resumed |= changed;
    return changed;
  }

  void noteReply() {
    repliedAt = model.now;
  }

  boolean isPaused() {
    return pausedBy != null;
  }

  boolean isTryDue() {
    return pausedAt < model.now && triedAt < model.now;
  }

  boolean isHeld(String lane) {
    return laneHeldAt.getOrDefault(lane, LONG_AGO) == model.now;
  }

  /** No record is kept of a call that was never sent. */
  void takeBack(ModelCall call) {
    calls.remove(call);
  }

  List<ModelCall> where(Predicate<ModelCall> wanted) {
    return calls.stream().filter(wanted).toList();
  }

  /** As {@code waybill.calls} lists them. */
  List<String> seen(ModelJob job) {
    return where(call -> call.isOf(job) && !call.outcome.equals(ModelCall.HELD)).stream()
        .map(call -> call.outcome + (call.cost == null ? "" : " " + call.cost))
        .toList();
  }

  private boolean mustGuess(ModelJob job) {
    return repliedAt < model.now && !model.money.over(job).isEmpty();
  }

  private ModelCall start(ModelAttempt attempt, @Nullable String request, int length) {
    ModelCall call = new ModelCall(++started, attempt, request, model.now, length);
    call.isGuess = request != null && mustGuess(attempt.job);
    calls.add(call);
    return call;
  }
}

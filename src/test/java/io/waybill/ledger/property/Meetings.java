package io.waybill.ledger.property;

import io.waybill.job.BudgetKey;
import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.property.BatchStep.Attend;
import io.waybill.ledger.property.BatchStep.Deed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Short runs of steps that make two features meet in the model's present state. Chance alone would
 * seldom put them side by side. They say nothing of what should happen.
 */
final class Meetings {
  /** A sequence has each name at most once, and only with that chance. */
  record Meeting(String name, int percent, List<Step> steps) {}

  private static final Step AN_HOUR = new Step.AnHourPasses(List.of());
  private static final Step SETTLE = new Step.Settle();
  private static final Step RELAY = new Step.Relay(true);

  private final List<Meeting> found = new ArrayList<>();
  private final Model model;
  private final IntSupplier numbers;

  private Meetings(Model model, IntSupplier numbers) {
    this.model = model;
    this.numbers = numbers;
  }

  /** {@code numbers} are for new attempts and batches. */
  static List<Meeting> in(Model model, IntSupplier numbers) {
    Meetings all = new Meetings(model, numbers);
    model.attempts.values().stream()
        .filter(each -> each.holdsClaim() && !each.isBusy())
        .forEach(all::ofAttempt);
    model.where(job -> job.waitsFor != null).forEach(all::ofWait);
    model
        .where(job -> job.state == JobState.PARKED && job.stop.step == null)
        .forEach(all::ofParked);
    model.batches.all.values().forEach(all::ofBatch);
    return all.found;
  }

  private void ofAttempt(ModelAttempt attempt) {
    ModelJob job = attempt.job;
    int late = attempt.number;
    int next = numbers.getAsInt();
    Step overtake = deliver(job, next);
    Step lapse = new Step.AnHourPasses(List.of(late));
    Step dies = new Step.Fail(late, Step.Failure.PERMANENT);
    if (attempt.used.isEmpty()) {
      add(15, "a late call", lapse, RELAY, overtake, new CallStep.Ask(late, "p", 0));
      add(15, "a late map", lapse, RELAY, overtake, map(late, "map"), map(next, "map"));
      add(15, "a late output", lapse, RELAY, overtake, work(late, "s"), work(next, "s"));
    }
    if (!attempt.openRequests.isEmpty()) {
      add(20, "an estimate that is left", lapse, RELAY, overtake, gather(job));
    }
    if (attempt.openWaits.stream().anyMatch(wait -> wait.kind == Wait.Kind.CHILDREN)) {
      add("two maps", map(late, "map"), map(late, "try"), new FunctionStep.ParkAtStep(late));
    }
    if (!attempt.thrown.isEmpty()) {
      add("a replay after a failure", dies, replay(job));
      add("a replay past a failure", work(late, "u"), dies, replay(job));
    }
    for (FunctionsModel.Entry entry : FunctionsModel.notPast(job)) {
      if (entry.kind != null && !attempt.used.contains(entry.name)) {
        Step again = new FunctionStep.Await(late, entry.name, entry.kind, true, 0);
        add(100, "a wait again " + entry.name + late, again);
        add("a look after a cancel", cancel(job), again, replay(job));
      }
      for (ModelJob child : entry.children) {
        if (entry.hasFailed() && child.canBeReplayed()) {
          add("a child's replay before its parent's death", replay(child), dies);
          add("a child's replay after its parent's death", dies, replay(child));
        }
      }
    }
    if (model.calls.started > 0) {
      for (String key : MoneyModel.keysOf(job)) {
        add(
            20,
            "a budget is raised for one",
            waitForBudget(job, key, new CallStep.SetBudget(new BudgetKey(key), 50)));
      }
    }
    if (attempt.patience != null) {
      add(100, "a call again " + late, new CallStep.Ask(late, "p", 0));
    }
  }

  private void ofWait(ModelJob job) {
    WaitsModel.Awaited key = job.waitsFor;
    if (key.kind() == Wait.Kind.BUDGET) {
      Step raise = new CallStep.SetBudget(new BudgetKey(key.name()), 50);
      if (model.waits.of(key).size() > 1) {
        add("a budget is raised", SETTLE, raise, SETTLE, SETTLE);
      }
      add("the day turns", SETTLE, AN_HOUR, AN_HOUR, AN_HOUR, SETTLE);
      return;
    }
    int next = numbers.getAsInt();
    Step asks = new CallStep.Ask(next, "p", 0);
    add("a resume", SETTLE, new CallStep.Resume(), SETTLE);
    add("an hour's wait", SETTLE, AN_HOUR, SETTLE, RELAY);
    add(
        "patience ends",
        AN_HOUR,
        AN_HOUR,
        AN_HOUR,
        RELAY,
        deliver(job, next),
        asks,
        new CallStep.Hear(next, CallStep.Answer.LIMITS),
        asks);
  }

  private void ofParked(ModelJob job) {
    add(20, "a replay after an hour", cancel(job), AN_HOUR, replay(job));
    if (!job.stop.by.openRequests.isEmpty()) {
      add(20, "a cancel before the batch", cancel(job), gather(job));
      add(20, "a fresh replay", cancel(job), new Step.Replay(List.of(job.name), true));
      add(20, "an erasure", new Step.Erase(Step.Selection.JOB, job.name));
      add(80, "a batch for " + job.stop.by.number, gather(job));
      int next = numbers.getAsInt();
      String request = job.stop.by.openRequests.get(0);
      Step asks = new CallStep.Ask(next, request, BatchStep.LENGTHS.get(0));
      add(
          20,
          "a deadline",
          AN_HOUR,
          AN_HOUR,
          AN_HOUR,
          gather(job),
          SETTLE,
          RELAY,
          deliver(job, next),
          asks);
      add(
          20,
          "a replay past a deadline",
          AN_HOUR,
          AN_HOUR,
          AN_HOUR,
          gather(job),
          cancel(job),
          replay(job),
          RELAY,
          deliver(job, next),
          asks);
      add(
          20,
          "a run for one request",
          cancel(job),
          replay(job),
          RELAY,
          deliver(job, next),
          asks,
          new FunctionStep.ParkAtStep(next));
    }
    for (FunctionsModel.Entry wait : job.stop.by.openWaits) {
      if (wait.kind == Wait.Kind.SIGNAL) {
        Step signal = new Step.Signal(job.name, wait.name, Step.Spelling.USUAL);
        add("a signal in time", signal, AN_HOUR);
        add("a signal too late", AN_HOUR, signal);
      } else if (!wait.children.isEmpty()) {
        int next = numbers.getAsInt();
        ModelJob child = wait.children.get(0);
        add(
            30,
            "a map fails",
            new Step.Cancel(Model.names(wait.children)),
            SETTLE,
            RELAY,
            deliver(job, next),
            map(next, wait.name),
            replay(child),
            new Step.Fail(next, Step.Failure.PERMANENT));
        add(
            "the end of a map " + wait.name,
            SETTLE,
            new Step.Cancel(Model.names(wait.children)),
            SETTLE);
      }
    }
  }

  private void ofBatch(BatchesModel.Batch batch) {
    int number = batch.number;
    int worker = batch.worker;
    if (worker == 2 && batch.state == BatchesModel.State.GATHERING) {
      add(
          40,
          "a create after a take-over",
          new BatchStep.Take(1),
          new Attend(number, 2, Deed.CREATE));
    }
    if (batch.state == BatchesModel.State.GATHERING) {
      add("a create of " + number, new Attend(number, worker, Deed.CREATE));
    } else if (batch.state == BatchesModel.State.OPEN) {
      if (worker == 2) {
        add(
            "a close after a take-over",
            new BatchStep.Take(1),
            new Attend(number, 2, Deed.CLOSE),
            new Attend(number, 2, Deed.CLEAR));
      }
      ModelJob job = batch.lines.get(0).attempt.job;
      for (String key : MoneyModel.keysOf(job)) {
        add(
            "a batch leaves room",
            waitForBudget(job, key, new Attend(number, worker, Deed.ANSWER_ALL)));
      }
      if (batch.lines.size() > 1) {
        add(
            "partial results " + number,
            SETTLE,
            new Attend(number, worker, Deed.ANSWER_FIRST),
            new Attend(number, worker, Deed.CLOSE),
            new Attend(number, worker, Deed.CLEAR),
            SETTLE);
      }
    }
  }

  private void add(String name, Step... steps) {
    add(60, name, steps);
  }

  private void add(int percent, String name, Step... steps) {
    found.add(new Meeting(name, percent, List.of(steps)));
  }

  /** A job like that one finds a budget spent to the last unit, until something may leave room. */
  private Step[] waitForBudget(ModelJob like, String key, Step then) {
    int attempt = numbers.getAsInt();
    var submit =
        new Step.Submit(
            "w" + attempt, like.familysGroup(), like.tenant, Step.Spelling.USUAL, List.of());
    return new Step[] {
      new CallStep.SetBudget(new BudgetKey(key), model.money.spent(key)),
      submit,
      RELAY,
      new Step.Deliver(submit.job(), Step.Spelling.USUAL, attempt),
      new CallStep.Ask(attempt, "p", 0),
      new CallStep.GoBack(attempt),
      SETTLE,
      then,
      SETTLE
    };
  }

  private Step gather(ModelJob job) {
    int length =
        model.calls.where(call -> call.isOf(job) && call.length > 0).stream()
            .mapToInt(call -> call.length)
            .findFirst()
            .orElse(BatchStep.LENGTHS.get(0));
    return new BatchStep.Gather(numbers.getAsInt(), 2, length);
  }

  private static Step deliver(ModelJob job, int attempt) {
    return new Step.Deliver(job.name, job.spelling, attempt);
  }

  private static Step cancel(ModelJob job) {
    return new Step.Cancel(List.of(job.name));
  }

  private static Step replay(ModelJob job) {
    return new Step.Replay(List.of(job.name), false);
  }

  private static Step work(int attempt, String name) {
    return new FunctionStep.Work(attempt, name, false);
  }

  private static Step map(int attempt, String name) {
    return new FunctionStep.Await(attempt, name, Wait.Kind.CHILDREN, false, 1);
  }
}

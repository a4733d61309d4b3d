package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.property.BatchStep.Deed;
import java.util.List;

/**
 * Shows that nothing is stuck. It goes on as a worker would whose route always succeeds, given only
 * what a person must give: signals, and the removal of budgets.
 */
final class WindUp {
  /** Far from the numbers that random steps give their attempts and batches. */
  private int number = 1_000_000;

  private final RealLedger real;
  private final Model model;

  WindUp(RealLedger real, Model model) {
    this.real = real;
    this.model = model;
  }

  /** {@code compare} is run after each round. */
  void run(Runnable compare) {
    model.money.budgets().forEach(key -> take(new CallStep.SetBudget(key, null)));
    int idleRounds = 0;
    while (idleRounds < 2) {
      Seen before = model.seen();
      runJobs();
      runBatches();
      sendSignals();
      if (idleRounds > 0) {
        take(new Step.AnHourPasses(List.of()));
      }
      take(new Step.Settle());
      take(new Step.Relay(true));
      compare.run();
      idleRounds = model.seen().equals(before) ? idleRounds + 1 : 0;
    }
    assertThat(model.seen().jobs()).as("stuck").allMatch(job -> job.state().isFinished());
    assertThat(model.seen().armed()).as("groups that never ended").isEmpty();
  }

  private void runJobs() {
    for (ModelJob job : model.where(job -> job.state == JobState.QUEUED)) {
      take(new Step.Deliver(job.name, job.spelling, ++number));
    }
    for (int attempt : List.copyOf(model.attempts.keySet())) {
      take(new CallStep.Hear(attempt, CallStep.Answer.REPLIES));
      take(new CallStep.GoBack(attempt));
      take(new Step.Succeed(attempt));
    }
  }

  private void runBatches() {
    if (model.calls.where(call -> call.length > 0 && call.cost == null).isEmpty()
        && model.batches.all.isEmpty()) {
      return;
    }
    BatchStep.LENGTHS.forEach(length -> take(new BatchStep.Gather(++number, 1, length)));
    take(new BatchStep.Take(1));
    for (BatchesModel.Batch batch : model.batches.all.values()) {
      for (Deed deed : List.of(Deed.CREATE, Deed.FIND, Deed.ANSWER_ALL, Deed.CLOSE, Deed.CLEAR)) {
        if (batch.state != BatchesModel.State.REMOVED) {
          take(new BatchStep.Attend(batch.number, 1, deed));
        }
      }
    }
  }

  private void sendSignals() {
    for (ModelJob job : model.where(job -> job.state == JobState.PARKED)) {
      List<String> names =
          job.stop.step == null
              ? job.stop.by.openWaits.stream()
                  .filter(wait -> wait.kind == Wait.Kind.SIGNAL)
                  .map(wait -> wait.name)
                  .toList()
              : job.stop.kind == Wait.Kind.SIGNAL ? List.of(job.stop.step.signal()) : List.of();
      names.forEach(name -> take(new Step.Signal(job.name, name, Step.Spelling.USUAL)));
    }
  }

  private void take(Step step) {
    if (step.appliesTo(model)) {
      step.run(real, model);
    }
  }
}

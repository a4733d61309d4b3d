package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Wait;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The waits of pending jobs for a pause, a lane, a refusal or a budget, and who is woken when. */
final class WaitsModel {
  record Awaited(Wait.Kind kind, String name) {
    static final Awaited PAUSE = new Awaited(Wait.Kind.PAUSE, "");
    static final Awaited REFUSAL = new Awaited(Wait.Kind.REFUSAL, "");

    static Awaited of(CallStep.Told told, ModelJob job) {
      Wait.Kind kind = told.waitsFor();
      return new Awaited(kind, kind == Wait.Kind.RATE_LIMIT ? job.lane() : told.key());
    }
  }

  /** Since when a job has been waiting to make its call, and how often that has been refused. */
  record Patience(int since, int refusals) {}

  private final Model model;

  /** How many jobs each open key woke at the last look, if it left any waiting. */
  private final Map<Awaited, Integer> lastWakes = new HashMap<>();

  /** The keys that have woken a job since they last had none waiting. */
  private final Set<Awaited> hasWoken = new HashSet<>();

  /** When a look last found jobs waiting for the pause. */
  private int pauseSeenAt = Model.NEVER;

  /** Since the last look. */
  boolean resumed;

  WaitsModel(Model model) {
    this.model = model;
  }

  void goBack(int number) {
    ModelAttempt attempt = model.attempts.get(number);
    Awaited key = attempt.mustWait;
    boolean isBudget = key.kind() == Wait.Kind.BUDGET;
    if (!isBudget && isOverdue(attempt)) {
      model.fail(number, Step.Failure.PERMANENT);
      return;
    }
    ModelJob job = model.end(number);
    if (job == null) {
      return;
    }
    model.makeDue(job);
    job.attempts--;
    job.waitsFor = key;
    job.expiresAt = attempt.replied ? Model.NEVER : attempt.expiresAt;
    if (isBudget) {
      job.dueAt = Model.NEVER;
      return;
    }
    Patience before = Objects.requireNonNullElse(attempt.patience, new Patience(model.now, 0));
    job.patience = new Patience(before.since(), before.refusals() + (attempt.refused ? 1 : 0));
    job.dueAt = model.now + (key.equals(Awaited.REFUSAL) ? Step.DELAY : patienceLeft(attempt));
  }

  boolean isOverdue(ModelAttempt attempt) {
    return patienceLeft(attempt) <= 0;
  }

  /** An attempt learns at its start how long its job has waited. */
  private static int patienceLeft(ModelAttempt attempt) {
    return CallStep.PATIENCE
        - (attempt.patience == null ? 0 : attempt.startedAt - attempt.patience.since());
  }

  /** In the order submitted. */
  List<ModelJob> of(Awaited key) {
    return model.where(job -> key.equals(job.waitsFor));
  }

  /** Judges which jobs one look has woken, and wakes them. */
  void look(List<String> woken) {
    List<Awaited> keys =
        model.where(job -> job.waitsFor != null).stream()
            .map(job -> job.waitsFor)
            .distinct()
            .toList();
    lastWakes.keySet().retainAll(keys);
    hasWoken.retainAll(keys);
    for (Awaited key : keys) {
      List<ModelJob> waiting = of(key);
      List<ModelJob> gone = waiting.stream().filter(job -> woken.contains(job.name)).toList();
      if (key.equals(Awaited.PAUSE) && model.calls.isPaused()) {
        judgeTry(waiting, gone);
      } else if (!isOpen(key)) {
        assertThat(Model.names(gone)).as("woken before %s has fired", key).isEmpty();
        lastWakes.remove(key);
      } else if (key.kind() == Wait.Kind.BUDGET || key.kind() == Wait.Kind.RATE_LIMIT) {
        judgeDoubling(key, waiting, gone);
      } else {
        assertThat(Model.names(gone)).as("woken by %s", key).isEqualTo(Model.names(waiting));
      }
      gone.forEach(model::wake);
    }
    pauseSeenAt = of(Awaited.PAUSE).isEmpty() ? Model.NEVER : model.now;
    resumed = false;
  }

  boolean isOpen(Awaited key) {
    return switch (key.kind()) {
      case PAUSE -> !model.calls.isPaused();
      case RATE_LIMIT -> !model.calls.isHeld(key.name());
      case BUDGET -> !model.money.isFull(key.name());
      default -> resumed;
    };
  }

  /** One job tries at a time, and none before its time. */
  private void judgeTry(List<ModelJob> waiting, List<ModelJob> gone) {
    boolean due = model.calls.isTryDue();
    assertThat(Model.names(gone))
        .as("woken to try")
        .hasSizeBetween(due && pauseSeenAt < model.now ? 1 : 0, due ? 1 : 0);
    int fewest = waiting.stream().mapToInt(job -> job.patience.refusals()).min().orElseThrow();
    // Where some were never refused, a try may go to a job at random.
    assertThat(gone)
        .as("the job that was refused least")
        .allMatch(job -> fewest == 0 || job.patience.refusals() == fewest);
  }

  /** A lane and a budget may have room for only a few. */
  private void judgeDoubling(Awaited key, List<ModelJob> waiting, List<ModelJob> gone) {
    int least = Math.min(waiting.size(), Math.max(1, 2 * lastWakes.getOrDefault(key, 0)));
    assertThat(Model.names(gone))
        .as("woken by %s", key)
        .hasSizeBetween(least, hasWoken.contains(key) ? waiting.size() : 1);
    // A lane's first job may be the one that earns its 429s, so another may try.
    if (key.kind() == Wait.Kind.BUDGET || gone.size() > 1) {
      assertThat(Model.names(waiting))
          .as("in order")
          .startsWith(Model.names(gone).toArray(String[]::new));
    }
    lastWakes.put(key, gone.size() < waiting.size() ? gone.size() : 0);
    hasWoken.add(key);
  }
}

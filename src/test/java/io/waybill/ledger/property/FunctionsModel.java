package io.waybill.ledger.property;

import static io.waybill.ledger.property.FunctionStep.OPEN;
import static io.waybill.ledger.property.FunctionStep.SENT_BACK;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function's record and its waits, as docs/reference/functions.md describes them. */
final class FunctionsModel {
  /** One name on a record. A step has no kind of wait. */
  static final class Entry {
    final String name;
    final Wait.@Nullable Kind kind;
    final List<ModelJob> children = new ArrayList<>();
    int until = Model.NEVER;

    /** Begins with {@code output} or {@code failure}. */
    @Nullable String outcome;

    /** The function has begun something after its failure. */
    boolean passed;

    /** The child that a map's failure names. */
    @Nullable ModelJob failedChild;

    Entry(String name, Wait.@Nullable Kind kind) {
      this.name = name;
      this.kind = kind;
    }

    boolean namesAReplayedChild() {
      return failedChild != null
          && failedChild.state != JobState.DEAD
          && failedChild.state != JobState.CANCELLED;
    }

    boolean hasFailed() {
      return outcome != null && outcome.startsWith("failure");
    }

    boolean isPast() {
      return passed || (outcome != null && !hasFailed());
    }

    List<String> seen() {
      return Stream.of(kind == null ? null : "begun", outcome, passed ? "passed" : null)
          .filter(part -> part != null)
          .map(part -> name + " " + part)
          .toList();
    }
  }

  private final Model model;

  FunctionsModel(Model model) {
    this.model = model;
  }

  String work(FunctionStep.Work step) {
    ModelAttempt attempt = model.attempts.get(step.attempt());
    attempt.used.add(step.name());
    goOn(attempt);
    if (!attempt.job.keeps(attempt.stage)) {
      return SENT_BACK;
    }
    Entry entry = attempt.job.record.computeIfAbsent(step.name(), name -> new Entry(name, null));
    String value = Seen.output(attempt.job.name, step.attempt());
    return decide(attempt, entry, (step.fails() ? "failure " : "output ") + value);
  }

  String await(FunctionStep.Await step) {
    ModelAttempt attempt = model.attempts.get(step.attempt());
    ModelJob job = attempt.job;
    attempt.used.add(step.name());
    Entry entry = job.keeps(attempt.stage) ? job.record.get(step.name()) : null;
    if (entry == null) {
      goOn(attempt);
      // Children are no late output: nobody has paid for them.
      if (attempt.holdsClaim() || (job.keeps(attempt.stage) && step.kind() != Wait.Kind.CHILDREN)) {
        entry = new Entry(step.name(), step.kind());
        entry.until = step.hasTime() ? model.now + Step.DELAY : Model.NEVER;
        entry.children.addAll(model.addChildren(job, step.children()));
        job.record.put(step.name(), entry);
      }
      if (!attempt.holdsClaim()) {
        return SENT_BACK;
      }
    } else if (entry.outcome != null) {
      return give(attempt, entry);
    } else if (job.state.isFinished()) {
      // Its children may have been cancelled with it, and a replay must wait for them again.
      return SENT_BACK;
    }
    String outcome = outcomeOf(job, entry, step.lenient());
    if (outcome == null) {
      attempt.openWaits.add(entry);
      return OPEN;
    }
    return decide(attempt, entry, outcome);
  }

  private @Nullable String outcomeOf(ModelJob job, Entry wait, boolean lenient) {
    if (wait.kind == Wait.Kind.CHILDREN) {
      List<JobState> states = wait.children.stream().map(child -> child.state).toList();
      if (!states.stream().allMatch(JobState::isFinished)) {
        return null;
      }
      int failed = (int) states.stream().filter(state -> state != JobState.DONE).count();
      return lenient || failed == 0
          ? "output " + Model.names(wait.children).toString().replace(job.name, "") + states
          : "failure " + failed;
    } else if (wait.kind == Wait.Kind.SIGNAL
        && job.signals.containsKey(wait.name)
        && job.signalledAt.get(wait.name) <= wait.until) {
      return "output " + job.signals.get(wait.name);
    } else if (wait.until > model.now) {
      return null;
    }
    return wait.kind == Wait.Kind.SIGNAL ? "failure timeout" : "output null";
  }

  /** The first outcome stands. One that comes late is recorded, and its function gets nothing. */
  private static String decide(ModelAttempt attempt, Entry entry, String outcome) {
    if (entry.outcome == null) {
      entry.outcome = outcome;
      if (entry.hasFailed()) {
        entry.failedChild =
            entry.children.stream()
                .filter(child -> child.state != JobState.DONE)
                .findFirst()
                .orElse(null);
      }
    }
    return attempt.holdsClaim() ? give(attempt, entry) : SENT_BACK;
  }

  private static String give(ModelAttempt attempt, Entry entry) {
    if (entry.hasFailed()) {
      attempt.thrown.add(entry);
    }
    return entry.outcome;
  }

  private static void goOn(ModelAttempt attempt) {
    attempt.thrown.forEach(entry -> entry.passed = true);
    attempt.thrown.clear();
  }

  void recover(int number) {
    ModelAttempt attempt = model.attempts.get(number);
    if (attempt.holdsClaim()) {
      attempt.job.failures = 0;
    }
  }

  /** The stage, its checkpoints and the count of failures stay. */
  boolean park(int number) {
    ModelAttempt attempt = model.attempts.get(number);
    ModelJob job = model.end(number);
    if (job == null) {
      return false;
    }
    job.state = JobState.PARKED;
    job.attempts--;
    Wait.Kind told = attempt.openWaits.isEmpty() ? Wait.Kind.BATCH : attempt.openWaits.get(0).kind;
    job.stop = new ModelJob.Stop(attempt, told, null);
    job.stop.passed = true;
    job.stop.until =
        attempt.openWaits.stream().mapToInt(wait -> wait.until).min().orElse(Model.NEVER);
    model.batches.store(attempt);
    return true;
  }

  /** Whether any of the signals or maps that the attempt has parked for has come. */
  static boolean hasCome(ModelAttempt parked) {
    return parked.openWaits.stream()
        .anyMatch(
            wait ->
                switch (wait.kind) {
                  case SIGNAL -> parked.job.signals.containsKey(wait.name);
                  case CHILDREN ->
                      wait.children.stream().allMatch(child -> child.state.isFinished());
                  default -> false;
                });
  }

  /** What the function has not got past is tried again, and such a signal gets its whole time. */
  void replay(ModelJob job) {
    for (Entry entry : notPast(job)) {
      entry.outcome = null;
      entry.failedChild = null;
      if (entry.kind == Wait.Kind.SIGNAL && entry.until != Model.NEVER) {
        entry.until = model.now + Step.DELAY;
      }
    }
  }

  static List<Entry> notPast(ModelJob job) {
    return job.record.values().stream().filter(entry -> !entry.isPast()).toList();
  }

  /** The map that has failed for this child, unless its function has got past that. */
  static @Nullable Entry failedMapOf(ModelJob child) {
    return notPast(child.parent).stream()
        .filter(entry -> entry.hasFailed() && entry.children.contains(child))
        .findAny()
        .orElse(null);
  }
}

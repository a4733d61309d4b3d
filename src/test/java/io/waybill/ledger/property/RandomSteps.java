package io.waybill.ledger.property;

import io.waybill.job.BudgetKey;
import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.property.BatchStep.Deed;
import io.waybill.ledger.property.Step.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses steps, mostly ones that can change something. Each seed has weights of its own, since an
 * even mix seldom lets a job get far before it is cancelled or erased.
 */
final class RandomSteps {
  private static final List<String> GROUPS = List.of("g", "h");
  private static final List<String> SIGNALS = List.of("yes", "no");

  /** What a seed's jobs mostly do. */
  private enum Subject {
    ROUTES,
    WAITS,
    BATCHES,
    FUNCTIONS,
    BATCHES_IN_FUNCTIONS,
    EVERYTHING
  }

  private final Random random;
  private final Subject subject;
  private final List<Supplier<Step>> choices = new ArrayList<>();
  private final Model model;

  /** How many jobs are kept going at a time. */
  private final int ids;

  private final int percentWithTenant;
  private final int percentInGroup;
  private final int percentFrozen;
  private final int usualLength;
  private final List<CallStep.Answer> answers;
  private final List<String> unused = new ArrayList<>(List.of("abcdefghijkl".split("")));
  private final Queue<Step> planned = new ArrayDeque<>();

  /** The meetings that have been, or that this seed leaves out. */
  private final Set<String> met = new HashSet<>();

  private int numbers;
  private @Nullable Step last;

  /** The caller runs each step on {@code model} before it asks for the next. */
  RandomSteps(long seed, Model model) {
    // Neighbouring seeds would begin alike.
    random = new Random(new SplittableRandom(seed).nextLong());
    this.model = model;
    subject = Subject.values()[(int) (seed % Subject.values().length)];
    ids =
        (subject == Subject.WAITS || subject == Subject.BATCHES ? 2 : 1)
            + random.nextInt(hasFunctions() ? 2 : 4);
    percentWithTenant = oneOf(List.of(0, 60, 100, 100));
    percentInGroup = oneOf(List.of(0, 30, 90));
    percentFrozen = oneOf(List.of(20, 50, 100));
    usualLength = oneOf(BatchStep.LENGTHS);
    answers = new ArrayList<>(List.of(CallStep.Answer.values()));
    answers.addAll(
        Collections.nCopies(
            8, subject == Subject.WAITS && chance(70) ? oneOf(answers) : CallStep.Answer.REPLIES));

    often(2, this::submit);
    often(1, () -> new Step.Relay(chance(90)));
    often(2, this::deliver);
    often(2, Step.Settle::new);
    boolean routes = subject == Subject.ROUTES || subject == Subject.EVERYTHING;
    sometimes(routes ? 8 : 3, () -> new Step.Succeed(attempt()));
    sometimes(
        routes ? 10 : 4, () -> new Step.Fail(attempt(), oneOf(List.of(Step.Failure.values()))));
    sometimes(routes ? 8 : 0, () -> new Step.Call(attempt(), oneOf(List.of("x", "y"))));
    sometimes(routes ? 5 : 1, () -> park(Wait.Kind.CHILDREN, random.nextInt(3)));
    sometimes(routes ? 4 : 1, () -> park(chance(75) ? Wait.Kind.SIGNAL : Wait.Kind.TIME, 0));
    sometimes(3, this::anHourPasses);
    sometimes(3, this::signal);
    sometimes(
        routes ? 4 : 2,
        () ->
            new Step.Cancel(
                jobs(chance(60) ? job -> job.claim != null : job -> !job.state.isFinished())));
    sometimes(2, this::replay);
    sometimes(1, () -> new Step.Prune(random.nextBoolean()));
    sometimes(routes ? 2 : 1, this::erase);
    sometimes(1, this::share);
    sometimes(1, () -> chance(50) ? new Step.FoldCounts() : new Step.Arm(oneOf(GROUPS)));
    if (subject == Subject.WAITS || subject == Subject.EVERYTHING) {
      often(subject == Subject.WAITS ? 40 : 8, () -> ask(0));
      sometimes(2, CallStep.Resume::new);
    }
    if (subject == Subject.WAITS || hasBatches()) {
      sometimes(3, this::setBudget);
      if (chance(50)) {
        planned.add(setBudget());
      }
    }
    if (hasBatches()) {
      often(
          subject == Subject.EVERYTHING ? 10 : 40,
          () -> ask(chance(85) ? usualLength : oneOf(BatchStep.LENGTHS)));
      often(10, this::attendToBatches);
    }
    if (hasFunctions()) {
      sometimes(8, () -> new FunctionStep.Work(attempt(), oneOf(List.of("s", "t")), chance(40)));
      often(subject == Subject.FUNCTIONS ? 25 : 8, this::await);
      sometimes(1, () -> new FunctionStep.Recover(attempt()));
    }
    often(subject == Subject.BATCHES ? 50 : 15, () -> new FunctionStep.ParkAtStep(attempt()));
  }

  private boolean hasBatches() {
    return subject == Subject.BATCHES
        || subject == Subject.BATCHES_IN_FUNCTIONS
        || subject == Subject.EVERYTHING;
  }

  private boolean hasFunctions() {
    return subject == Subject.FUNCTIONS
        || subject == Subject.BATCHES_IN_FUNCTIONS
        || subject == Subject.EVERYTHING;
  }

  Stream<Step> stream() {
    return Stream.concat(Stream.of(share()), Stream.generate(() -> last = next()));
  }

  private Step share() {
    // A cap or an order would seldom let several jobs wait for one thing.
    if (subject != Subject.ROUTES && chance(70)) {
      return new Step.Share(0, false);
    }
    return new Step.Share(oneOf(List.of(0, 0, 1, 2)), random.nextBoolean());
  }

  private Step next() {
    if (planned.isEmpty() && subject != Subject.ROUTES && chance(35)) {
      List<Meetings.Meeting> fresh =
          Meetings.in(model, () -> ++numbers).stream()
              .filter(each -> !met.contains(each.name()))
              .toList();
      if (!fresh.isEmpty()) {
        Meetings.Meeting meeting = oneOf(fresh);
        met.add(meeting.name());
        if (chance(meeting.percent())) {
          planned.addAll(meeting.steps());
        }
      }
    }
    if (!planned.isEmpty()) {
      return planned.remove();
    }
    if (chance(model.where(job -> job.claim != null).isEmpty() ? 85 : 15)) {
      return onward();
    }
    for (ModelAttempt attempt : model.attempts.values()) {
      if (attempt.isBusy() && chance(attempt.holdsClaim() ? 70 : 20)) {
        return attempt.inFlight == null
            ? new CallStep.GoBack(attempt.number)
            : new CallStep.Hear(attempt.number, oneOf(answers));
      }
    }
    return Stream.generate(() -> oneOf(choices).get())
        .filter(step -> step.appliesTo(model))
        .findFirst()
        .orElseThrow();
  }

  /** A step towards a running job, which most other steps need. */
  private Step onward() {
    if (model.where(job -> job.parent == null && !job.state.isFinished()).size() < ids
        && chance(unused.isEmpty() ? 0 : 50)) {
      return submit(unused.remove(0));
    } else if (!model.where(Model::isOut).isEmpty()) {
      return deliver();
    } else if (!model.where(this::canBeWoken).isEmpty()) {
      return new Step.Settle();
    } else if (!model.where(model::isDue).isEmpty() && !(last instanceof Step.Relay)) {
      return new Step.Relay(chance(90));
    }
    List<Step> steps = new ArrayList<>();
    if (!model.where(ModelJob::canBeReplayed).isEmpty()) {
      steps.addAll(List.of(replay(), replay()));
    }
    if (!model.where(job -> !job.state.isFinished()).isEmpty()) {
      steps.add(last instanceof Step.AnHourPasses ? new Step.Relay(true) : anHourPasses());
    }
    if (!model.calls.where(call -> call.outcome.equals(ModelCall.BATCHED)).isEmpty()) {
      steps.addAll(Collections.nCopies(8, attendToBatches()));
    }
    if (!model
        .where(job -> job.state == JobState.PARKED && job.stop.kind == Wait.Kind.SIGNAL)
        .isEmpty()) {
      steps.add(signal());
    }
    if (!model.where(job -> job.waitsFor != null).isEmpty()) {
      steps.add(new Step.Settle());
      steps.add(chance(50) ? setBudget() : new CallStep.Resume());
    }
    return steps.isEmpty() ? submit() : oneOf(steps);
  }

  private boolean canBeWoken(ModelJob job) {
    return job.state == JobState.PARKED
        ? model.hasCome(job)
        : job.waitsFor != null && model.waits.isOpen(job.waitsFor);
  }

  private Step signal() {
    return new Step.Signal(
        job(job -> job.stop != null), oneOf(SIGNALS), oneOf(List.of(Spelling.values())));
  }

  private Step ask(int length) {
    return new CallStep.Ask(attempt(), oneOf(List.of("p", "q", "r")), length);
  }

  private Step setBudget() {
    BudgetKey key =
        chance(percentWithTenant)
            ? BudgetKey.ofTenant(chance(75) ? Model.TENANTS.get(0) : "*")
            : BudgetKey.ofGroup(RealLedger.QUEUE, GROUPS.get(0));
    return new CallStep.SetBudget(key, chance(20) ? null : random.nextInt(10));
  }

  /** Mostly what comes next for a batch, by the worker that has it. */
  private Step attendToBatches() {
    int worker = chance(50) ? 1 : 2;
    List<BatchesModel.Batch> open =
        model.batches.all.values().stream()
            .filter(batch -> batch.state != BatchesModel.State.REMOVED)
            .toList();
    if (open.isEmpty() || (!model.batches.unsent().isEmpty() && chance(40))) {
      List<ModelCall> unsent = model.batches.unsent();
      return new BatchStep.Gather(
          ++numbers, worker, unsent.isEmpty() ? usualLength : oneOf(unsent).length);
    }
    BatchesModel.Batch batch = oneOf(chance(90) ? open : List.copyOf(model.batches.all.values()));
    if (batch.worker == 0 || chance(15)) {
      return new BatchStep.Take(batch.worker == 2 ? 1 : worker);
    }
    List<Deed> next =
        switch (batch.state) {
          case GATHERING ->
              List.of(Deed.CREATE, Deed.CREATE, Deed.CREATE_AND_LOSE_THE_ANSWER, Deed.CLOSE);
          case CREATING -> List.of(Deed.FIND, Deed.FIND, Deed.GIVE_UP);
          case OPEN ->
              List.of(Deed.ANSWER_FIRST, Deed.ANSWER_ALL, Deed.REJECT_LAST, Deed.CLOSE, Deed.CLOSE);
          case CLOSING, REMOVED -> List.of(Deed.CLEAR);
        };
    return Stream.generate(
            () ->
                new BatchStep.Attend(
                    batch.number,
                    oneOf(List.copyOf(batch.workers)),
                    oneOf(chance(80) ? next : List.of(Deed.values()))))
        .filter(model.batches::allows)
        .findFirst()
        .orElseThrow();
  }

  /** A child mostly ends instead, or its parent would seldom go on. */
  private Step await() {
    int attempt = attempt();
    boolean isChild = attempt != 0 && model.attempts.get(attempt).job.parent != null;
    if (isChild && chance(80)) {
      return chance(50)
          ? new Step.Succeed(attempt)
          : new Step.Fail(attempt, Step.Failure.PERMANENT);
    } else if (chance(50)) {
      return new FunctionStep.Await(
          attempt,
          oneOf(List.of("map", "map", "try")),
          Wait.Kind.CHILDREN,
          false,
          random.nextInt(3));
    }
    return chance(80)
        ? new FunctionStep.Await(attempt, oneOf(SIGNALS), Wait.Kind.SIGNAL, chance(60), 0)
        : new FunctionStep.Await(attempt, "nap", Wait.Kind.TIME, true, 0);
  }

  private Step replay() {
    return new Step.Replay(jobs(ModelJob::canBeReplayed), chance(30));
  }

  private Step anHourPasses() {
    return new Step.AnHourPasses(
        model.attempts.keySet().stream().filter(any -> chance(percentFrozen)).toList());
  }

  /** Mostly of an id that is taken. */
  private Step submit() {
    return submit(String.valueOf((char) ('a' + random.nextInt(ids))));
  }

  private Step submit(String id) {
    List<Step.Option> options =
        Arrays.stream(Step.Option.values())
            .filter(
                each ->
                    chance(
                        each == Step.Option.THEN
                                || (each == Step.Option.EXPIRES && subject == Subject.WAITS)
                            ? 40
                            : 15))
            .toList();
    String group = maybe(percentInGroup, GROUPS);
    return new Step.Submit(
        group == null && chance(10) ? "g/" + id : id,
        group,
        maybe(percentWithTenant, Model.TENANTS),
        spelling(),
        options);
  }

  private Step deliver() {
    String name = job(Model::isOut);
    ModelJob job = model.jobs.get(name);
    return new Step.Deliver(name, job == null || chance(10) ? spelling() : job.spelling, ++numbers);
  }

  private Step park(Wait.Kind kind, int children) {
    return new Step.Park(
        attempt(), kind, oneOf(SIGNALS), children, random.nextBoolean(), chance(35));
  }

  private Step erase() {
    return switch (random.nextInt(8)) {
      case 0 -> new Step.Erase(Step.Selection.GROUP, oneOf(GROUPS));
      case 1 -> new Step.Erase(Step.Selection.TENANT, oneOf(Model.TENANTS));
      default ->
          new Step.Erase(
              Step.Selection.JOB, job(job -> job.parent != null && job.parent.state.isFinished()));
    };
  }

  private Spelling spelling() {
    return chance(60) ? Spelling.USUAL : oneOf(List.of(Spelling.values()));
  }

  /** One that does not exist if none does. */
  private int attempt() {
    return model.attempts.isEmpty() ? 0 : oneOf(List.copyOf(model.attempts.keySet()));
  }

  /** The same. */
  private String job(Predicate<ModelJob> preferred) {
    List<ModelJob> jobs = model.where(preferred);
    if (jobs.isEmpty() || chance(15)) {
      jobs = model.where(any -> true);
    }
    return jobs.isEmpty() ? "" : oneOf(jobs).name;
  }

  private List<String> jobs(Predicate<ModelJob> preferred) {
    return Stream.generate(() -> job(preferred)).limit(chance(70) ? 1 : 3).distinct().toList();
  }

  private void often(int weight, Supplier<Step> choice) {
    choices.addAll(Collections.nCopies(weight, choice));
  }

  private void sometimes(int weight, Supplier<Step> choice) {
    often(weight * oneOf(List.of(0, 1, 1, 1, 1, 1, 5)), choice);
  }

  /** Mostly the first, so that jobs meet. */
  private @Nullable String maybe(int percent, List<String> names) {
    return chance(percent) ? names.get(chance(75) ? 0 : 1) : null;
  }

  private <T> T oneOf(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }
}

package io.waybill.ledger.property;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.property.Model.Job;
import io.waybill.ledger.property.Step.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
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

  private final Random random;
  private final List<Supplier<Step>> choices = new ArrayList<>();
  private final Model model;
  private final int ids;
  private final int percentWithTenant;
  private final int percentInGroup;
  private final int percentFrozen;
  private int deliveries;
  private @Nullable Step last;

  /** The caller runs each step on {@code model} before it asks for the next. */
  RandomSteps(long seed, Model model) {
    // Neighbouring seeds would begin alike.
    random = new Random(new SplittableRandom(seed).nextLong());
    this.model = model;
    ids = 1 + random.nextInt(5);
    percentWithTenant = oneOf(List.of(0, 60, 100, 100));
    percentInGroup = oneOf(List.of(0, 30, 90));
    percentFrozen = oneOf(List.of(20, 50, 100));

    often(3, this::submit);
    often(2, () -> new Step.Relay(chance(90)));
    often(2, this::deliver);
    often(2, Step.Settle::new);
    sometimes(8, () -> new Step.Succeed(attempt()));
    sometimes(10, () -> new Step.Fail(attempt(), oneOf(List.of(Step.Failure.values()))));
    sometimes(8, () -> new Step.Call(attempt(), oneOf(List.of("x", "y"))));
    sometimes(5, () -> park(Wait.Kind.CHILDREN, random.nextInt(3)));
    sometimes(4, () -> park(chance(75) ? Wait.Kind.SIGNAL : Wait.Kind.TIME, 0));
    sometimes(3, this::anHourPasses);
    sometimes(
        3,
        () ->
            new Step.Signal(
                job(job -> job.stop != null), oneOf(SIGNALS), oneOf(List.of(Spelling.values()))));
    sometimes(
        4,
        () ->
            new Step.Cancel(
                jobs(chance(60) ? job -> job.claim != null : job -> !job.state.isFinished())));
    sometimes(2, this::replay);
    sometimes(1, () -> new Step.Prune(random.nextBoolean()));
    sometimes(2, this::erase);
    sometimes(1, this::share);
    sometimes(1, () -> chance(50) ? new Step.FoldCounts() : new Step.Arm(oneOf(GROUPS)));
  }

  Stream<Step> stream() {
    return Stream.concat(Stream.of(share()), Stream.generate(() -> last = next()));
  }

  private Step share() {
    return new Step.Share(oneOf(List.of(0, 0, 1, 2)), random.nextBoolean());
  }

  private Step next() {
    if (chance(model.where(job -> job.claim != null).isEmpty() ? 80 : 25)) {
      return onward();
    }
    return Stream.generate(() -> oneOf(choices).get())
        .filter(step -> step.appliesTo(model))
        .findFirst()
        .orElseThrow();
  }

  /** A step towards a running job, which most other steps need. */
  private Step onward() {
    if (!model.where(Model::isOut).isEmpty()) {
      return deliver();
    } else if (!model.where(job -> job.state == JobState.PARKED && Model.hasCome(job)).isEmpty()) {
      return new Step.Settle();
    } else if (!model.where(model::isDue).isEmpty() && !(last instanceof Step.Relay)) {
      return new Step.Relay(chance(90));
    }
    List<Step> steps = new ArrayList<>();
    if (!model.where(Job::canBeReplayed).isEmpty()) {
      steps.add(replay());
    }
    if (!model.where(job -> !job.state.isFinished()).isEmpty()) {
      steps.add(last instanceof Step.AnHourPasses ? new Step.Relay(true) : anHourPasses());
    }
    steps.add(submit());
    return oneOf(steps);
  }

  private Step replay() {
    return new Step.Replay(jobs(Job::canBeReplayed), chance(30));
  }

  private Step anHourPasses() {
    return new Step.AnHourPasses(
        model.attempts.keySet().stream().filter(any -> chance(percentFrozen)).toList());
  }

  private Step submit() {
    String id = String.valueOf((char) ('a' + random.nextInt(ids)));
    List<Step.Option> options =
        Arrays.stream(Step.Option.values())
            .filter(each -> chance(each == Step.Option.THEN ? 40 : 15))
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
    Job job = model.jobs.get(name);
    return new Step.Deliver(
        name, job == null || chance(10) ? spelling() : job.spelling, ++deliveries);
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
  private String job(Predicate<Job> preferred) {
    List<Job> jobs = model.where(preferred);
    if (jobs.isEmpty() || chance(15)) {
      jobs = model.where(any -> true);
    }
    return jobs.isEmpty() ? "" : oneOf(jobs).name;
  }

  private List<String> jobs(Predicate<Job> preferred) {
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

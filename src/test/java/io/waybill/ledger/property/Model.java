package io.waybill.ledger.property;

import static io.waybill.job.JobState.CANCELLED;
import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;
import static io.waybill.job.JobState.PARKED;
import static io.waybill.job.JobState.PENDING;
import static io.waybill.job.JobState.QUEUED;
import static io.waybill.job.JobState.RUNNING;
import static java.util.Comparator.comparingInt;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.job.delivery.DeliveryTable.Action;
import io.waybill.ledger.property.Step.Option;
import io.waybill.ledger.property.Step.Spelling;
import io.waybill.ledger.submit.Submissions.Novelty;
import io.waybill.ledger.waits.Waits.Signalled;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One queue as the manual describes it, in memory. Times are minutes from the start. */
final class Model {
  static final List<String> TENANTS = List.of("acme", "bolt");
  private static final int NEVER = Integer.MAX_VALUE;

  static final class Job {
    final String name;
    final List<Job> children = new ArrayList<>();
    final Map<String, String> checkpoints = new TreeMap<>();
    final Map<String, Spelling> signals = new TreeMap<>();
    final Map<String, Integer> signalledAt = new TreeMap<>();
    JobState state = PENDING;
    Spelling spelling = Spelling.USUAL;
    @Nullable String group;
    @Nullable String tenant;
    @Nullable String result;
    @Nullable Job parent;
    @Nullable Attempt claim;
    @Nullable Stop stop;
    int attempts;
    int failures;
    int interruptionsInARow;
    int dueAt;
    int expiresAt = NEVER;
    int placeInOrder;

    /** Waits and fresh replays so far. */
    int stage;

    boolean mayHaveCheckpoints;

    /** Published by a relay that went away before the confirm. */
    boolean unconfirmed;

    boolean takesTurns;
    boolean first;
    boolean heldAsSuspect;
    boolean pruned;
    boolean erased;

    Job(String name) {
      this.name = name;
    }

    boolean canBeReplayed() {
      return (state == DEAD || state == CANCELLED) && !pruned;
    }
  }

  /** A job's latest wait. */
  static final class Stop {
    final Step.Park step;
    final List<Job> children = new ArrayList<>();
    int until = NEVER;
    boolean passed;
    boolean passedWithoutSignal;
    boolean diedHere;

    Stop(Step.Park step) {
      this.step = step;
    }
  }

  /** It is here until its thread ends, with or without its claim. */
  record Attempt(int number, Job job, int stage, boolean ofChild, boolean rerun) {
    boolean holdsClaim() {
      return equals(job.claim);
    }
  }

  private static final class Group {
    boolean hasThen;
    boolean armed;
    boolean gainedAJob;
  }

  final Map<String, Job> jobs = new LinkedHashMap<>();
  final Map<Integer, Attempt> attempts = new TreeMap<>();
  private final List<Attempt> holdingAPlace = new ArrayList<>();
  private final Map<String, Group> groups = new TreeMap<>();
  private Step.Share sharing = new Step.Share(0, false);
  private int now;
  private int places;

  void share(Step.Share next) {
    if (!next.equals(sharing)) {
      where(job -> job.tenant != null && isOut(job)).forEach(this::makeDue);
    }
    sharing = next;
  }

  Novelty submit(Step.Submit submit) {
    Job job = jobs.get(submit.job());
    Novelty novelty = job == null ? Novelty.NEW : compare(job, submit);
    if (job == null) {
      job = add(submit.job(), submit.tenant());
      job.group = submit.group();
      job.spelling = submit.spelling();
      job.takesTurns =
          job.tenant != null || job.group != null || submit.options().contains(Option.HIGH);
      job.dueAt = now + (submit.options().contains(Option.LATER) ? Step.DELAY : 0);
      job.expiresAt = submit.options().contains(Option.EXPIRES) ? job.dueAt + Step.TTL : NEVER;
      if (job.group != null) {
        group(job.group).gainedAJob = true;
      }
    }
    boolean accepted = novelty == Novelty.NEW || novelty == Novelty.KNOWN;
    if (accepted && submit.group() != null && submit.options().contains(Option.THEN)) {
      arm(submit.group());
    }
    return novelty;
  }

  private static Novelty compare(Job job, Step.Submit submit) {
    if (!Objects.equals(job.tenant, submit.tenant())) {
      return Novelty.ANOTHERS;
    } else if (!Objects.equals(job.group, submit.group())) {
      return Novelty.ELSEWHERE;
    }
    boolean same =
        job.erased
            ? job.spelling == submit.spelling()
            : job.spelling.sameValueAs(submit.spelling());
    return same ? Novelty.KNOWN : Novelty.CONFLICT;
  }

  void arm(String name) {
    Group group = group(name);
    group.armed |= !group.hasThen || group.gainedAJob;
    group.hasThen = true;
  }

  /** Every job that may go out has, and no other. */
  void relay(List<String> published, boolean confirmed) {
    if (where(job -> isSuspect(job) && !job.heldAsSuspect).isEmpty()) {
      where(Model::isSuspect).stream()
          .min(comparingInt(job -> job.interruptionsInARow))
          .ifPresent(job -> job.heldAsSuspect = false);
    }
    where(job -> job.state == PARKED && job.stop.until <= now).forEach(this::makeDue);
    where(job -> job.state == PENDING && !isOut(job) && job.expiresAt <= now)
        .forEach(job -> finish(job, DEAD));

    List<String> allowed = names(where(job -> job.tenant == null && isDue(job)));
    int expected = allowed.size();
    for (String tenant : TENANTS) {
      List<Job> ready = readyOf(tenant);
      long out =
          where(job -> isOut(job) && tenant.equals(job.tenant)).size()
              + holdingAPlace.stream().filter(each -> tenant.equals(each.job().tenant)).count();
      int turns =
          (int)
              Math.min(ready.size(), sharing.cap() == 0 ? NEVER : Math.max(0, sharing.cap() - out));
      assertThat(published).filteredOn(names(ready)::contains).as(tenant).hasSize(turns);
      allowed.addAll(names(ready));
      expected += turns;
    }
    assertThat(published).as("of %s", allowed).isSubsetOf(allowed).hasSize(expected);
    for (String name : published) {
      jobs.get(name).state = confirmed ? QUEUED : PENDING;
      jobs.get(name).unconfirmed = !confirmed;
    }
  }

  private List<Job> readyOf(String tenant) {
    List<Job> due = where(job -> tenant.equals(job.tenant) && isDue(job));
    if (!sharing.ordered()) {
      return due;
    }
    if (where(job -> tenant.equals(job.tenant) && job.first).isEmpty()) {
      due.stream()
          .filter(job -> job.parent == null)
          .min(comparingInt(job -> job.placeInOrder))
          .ifPresent(job -> job.first = true);
    }
    boolean oneRuns =
        holdingAPlace.stream()
            .anyMatch(each -> tenant.equals(each.job().tenant) && !each.ofChild());
    return due.stream().filter(job -> job.parent != null || (job.first && !oneRuns)).toList();
  }

  /** The table of deliveries in docs/guarantees.md. */
  Set<Action> actionsFor(String name, Spelling spelling) {
    Job job = jobs.get(name);
    Action start = job.expiresAt <= now ? Action.EXPIRE : Action.CLAIM;
    if (!job.erased && !job.spelling.sameValueAs(spelling)) {
      return Set.of(Action.SET_ASIDE);
    } else if (job.state == DONE) {
      return Set.of(Action.ACK);
    } else if (isOut(job)) {
      return Set.of(start);
    } else if (!isDue(job) || job.takesTurns) {
      return Set.of(Action.NACK);
    }
    // It may have had to take turns too, as one more tenant.
    return where(other -> other.takesTurns).isEmpty() ? Set.of(start) : Set.of(start, Action.NACK);
  }

  void expire(String name) {
    finish(jobs.get(name), DEAD);
  }

  /** Says where the route starts, and with what. */
  String start(String name, int number) {
    Job job = jobs.get(name);
    job.claim = new Attempt(number, job, job.stage, job.parent != null, job.mayHaveCheckpoints);
    job.mayHaveCheckpoints = true;
    job.state = RUNNING;
    job.attempts++;
    job.expiresAt = NEVER;
    attempts.put(number, job.claim);
    holdingAPlace.add(job.claim);
    Stop stop = job.stop;
    if (stop == null) {
      return "from the top";
    } else if (stop.children.stream().anyMatch(child -> !child.state.isFinished())) {
      end(number);
      job.attempts--;
      job.state = PARKED;
      return "waits again";
    }
    boolean forSignal = stop.step.kind() == Wait.Kind.SIGNAL;
    Spelling signal =
        forSignal
                && !stop.passedWithoutSignal
                && job.signalledAt.getOrDefault(stop.step.signal(), NEVER) <= stop.until
            ? job.signals.get(stop.step.signal())
            : null;
    boolean timedOut = forSignal && signal == null;
    boolean failed = timedOut || stop.children.stream().anyMatch(child -> child.state != DONE);
    stop.passed = stop.step.lenient() || !failed;
    if (!stop.passed) {
      end(number);
      job.attempts--;
      finish(job, DEAD);
      stop.diedHere = true;
      return "dies of its wait";
    }
    stop.passedWithoutSignal = timedOut;
    return "after %s with %s and %s"
        .formatted(
            Seen.output(name, stop.step.attempt()),
            signal,
            stop.children.stream().map(child -> child.state + " " + child.result).toList());
  }

  String call(int number, String request) {
    Attempt attempt = attempts.get(number);
    Job job = attempt.job();
    boolean counts = attempt.stage() == job.stage && job.state != DONE && !job.pruned;
    if (counts && attempt.rerun() && job.checkpoints.containsKey(request)) {
      return "reused " + job.checkpoints.get(request);
    } else if (counts) {
      job.checkpoints.putIfAbsent(request, Seen.output(job.name, number));
    }
    return attempt.holdsClaim() ? "bought" : "bought late";
  }

  boolean succeed(int number) {
    Job job = end(number);
    if (job != null) {
      finish(job, DONE);
      job.result = Seen.output(job.name, number);
      job.checkpoints.clear();
      job.stop = null;
    }
    return job != null;
  }

  void fail(int number, Step.Failure how) {
    int interruptions = attempts.get(number).job().interruptionsInARow;
    Job job = end(number);
    if (job == null) {
      return;
    }
    makeDue(job);
    switch (how) {
      case ERROR, ERROR_WITH_BACKOFF, PERMANENT -> job.failures++;
      case RETRY_LATER, ORDERLY_STOP -> job.attempts--;
    }
    if (how == Step.Failure.PERMANENT || job.failures == Step.MAX_ATTEMPTS) {
      finish(job, DEAD);
    } else if (how == Step.Failure.ORDERLY_STOP) {
      job.interruptionsInARow = interruptions;
    } else if (how != Step.Failure.ERROR) {
      job.dueAt += Step.DELAY;
    }
  }

  boolean park(Step.Park step) {
    Job job = end(step.attempt());
    if (job == null) {
      return false;
    }
    job.state = PARKED;
    job.attempts--;
    job.stage++;
    job.failures = 0;
    job.checkpoints.clear();
    job.stop = new Stop(step);
    job.stop.until = step.hasTime() ? now + Step.DELAY : NEVER;
    for (int i = 0; i < step.children(); i++) {
      Job child = add(job.name + "." + job.children.size(), job.tenant);
      child.parent = job;

      child.takesTurns = job.takesTurns;
      job.children.add(child);
      job.stop.children.add(child);
    }
    return true;
  }

  List<String> endWaits() {
    where(job -> job.state == PARKED && hasCome(job)).forEach(this::makeDue);
    List<String> notices = new ArrayList<>();
    groups.forEach(
        (name, group) -> {
          if (group.armed
              && where(job -> name.equals(job.group) && !job.state.isFinished()).isEmpty()) {
            group.armed = false;
            group.gainedAJob = false;
            Map<JobState, Long> ended = count(job -> name.equals(job.group));
            notices.add(
                "{\"queue\":\"q\",\"group\":\"%s\",\"done\":%d,\"dead\":%d,\"cancelled\":%d}"
                    .formatted(name, ended.get(DONE), ended.get(DEAD), ended.get(CANCELLED)));
          }
        });
    return notices;
  }

  static boolean hasCome(Job job) {
    return switch (job.stop.step.kind()) {
      case SIGNAL -> job.signals.containsKey(job.stop.step.signal());
      case CHILDREN -> job.stop.children.stream().allMatch(child -> child.state.isFinished());
      default -> false;
    };
  }

  void passAnHour(List<Integer> frozen) {
    now += 60;
    where(job -> job.state == PENDING && job.unconfirmed).forEach(this::makeDue);
    holdingAPlace.removeIf(attempt -> frozen.contains(attempt.number()));
    for (Job job : where(job -> job.claim != null && frozen.contains(job.claim.number()))) {
      job.claim = null;
      makeDue(job);
      job.heldAsSuspect = ++job.interruptionsInARow >= 2;
      if (job.interruptionsInARow == 4) {
        finish(job, DEAD);
      }
    }
  }

  Signalled signal(String to, String name, Spelling value) {
    Job job = jobs.get(to);
    if (job.pruned) {
      return Signalled.PRUNED;
    } else if (job.signals.containsKey(name)) {
      return job.signals.get(name).sameValueAs(value) ? Signalled.KNOWN : Signalled.DIFFERS;
    } else if (job.state == DONE) {
      return Signalled.DONE;
    }
    job.signals.put(name, value);
    job.signalledAt.put(name, now);
    return Signalled.SENT;
  }

  List<String> cancel(List<String> names) {
    List<Job> changed =
        where(job -> names.contains(job.name) && job.state != DONE && job.state != CANCELLED);
    changed.forEach(job -> finish(job, CANCELLED));
    changed.forEach(this::cancelDescendants);
    return names(changed);
  }

  private void cancelDescendants(Job job) {
    for (Job child : job.children) {
      if (!child.state.isFinished()) {
        finish(child, CANCELLED);
      }
      cancelDescendants(child);
    }
  }

  List<String> replay(List<String> names, boolean fresh) {
    List<Job> changed = where(job -> names.contains(job.name) && job.canBeReplayed());
    changed.forEach(job -> revive(job, fresh));
    changed.forEach(fresh ? this::cancelDescendants : this::replayAwaited);
    changed.forEach(this::reviveParent);
    return names(changed);
  }

  private void reviveParent(Job child) {
    Job parent = child.parent;
    if (parent != null
        && parent.state == DEAD
        && parent.stop != null
        && parent.stop.diedHere
        && parent.stop.children.contains(child)) {
      revive(parent, false);
      reviveParent(parent);
    }
  }

  private void replayAwaited(Job job) {
    if (job.state == PARKED) {
      for (Job child : job.stop.children.stream().filter(Job::canBeReplayed).toList()) {
        revive(child, false);
        replayAwaited(child);
      }
    }
  }

  private void revive(Job job, boolean fresh) {
    makeDue(job);
    job.mayHaveCheckpoints = true;
    job.failures = 0;
    job.expiresAt = NEVER;
    job.placeInOrder = ++places;
    if (fresh) {
      job.stage++;
      forgetProgress(job);
    } else if (job.stop != null && !job.stop.passed) {
      job.state = PARKED;
      job.stop.diedHere = false;
      if (job.stop.step.kind() == Wait.Kind.SIGNAL && job.stop.step.timed()) {
        job.stop.until = now + Step.DELAY;
      }
    }
    if (job.group != null) {
      group(job.group).armed = group(job.group).hasThen;
    }
  }

  long prune(boolean deadToo) {
    long pruned = 0;
    for (Job job : where(job -> job.state.isFinished() && (deadToo || job.state != DEAD))) {
      if (!job.pruned && (job.parent == null || job.parent.state == DONE || job.parent.pruned)) {
        empty(job);
        pruned++;
      }
    }
    return pruned;
  }

  List<Job> selected(Step.Selection by, String name) {
    return switch (by) {
      case JOB -> where(job -> name.equals(job.name));
      case GROUP -> where(job -> name.equals(job.group));
      case TENANT -> where(job -> name.equals(job.tenant));
    };
  }

  long erase(Step.Selection by, String name) {
    long before = where(job -> job.erased).size();
    selected(by, name).forEach(this::erase);
    return where(job -> job.erased).size() - before;
  }

  private void erase(Job job) {
    if (!job.erased && (job.state != DONE || (job.parent != null && job.parent.state != DONE))) {
      finish(job, CANCELLED);
    }
    empty(job);
    job.erased = true;
    job.children.forEach(this::erase);
  }

  Seen seen() {
    Map<String, Map<JobState, Long>> counts = new TreeMap<>(Map.of("queue", count(job -> true)));
    TENANTS.forEach(name -> counts.put(name, count(job -> name.equals(job.tenant))));
    groups.keySet().forEach(name -> counts.put(name, count(job -> name.equals(job.group))));
    return new Seen(
        jobs.values().stream()
            .map(
                job ->
                    new Seen.Job(
                        job.name,
                        job.state,
                        job.attempts,
                        job.result,
                        job.tenant,
                        job.pruned,
                        job.checkpoints.values().stream().sorted().toList(),
                        List.copyOf(job.signals.keySet())))
            .toList(),
        counts,
        groups.keySet().stream().filter(name -> groups.get(name).armed).toList());
  }

  /** In the order stored, so a parent comes before its children. */
  List<Job> where(Predicate<Job> wanted) {
    return jobs.values().stream().filter(wanted).toList();
  }

  static List<String> names(List<Job> jobs) {
    return new ArrayList<>(jobs.stream().map(job -> job.name).toList());
  }

  /** Gives the attempt's job if the claim still held. */
  private @Nullable Job end(int number) {
    Attempt attempt = attempts.remove(number);
    holdingAPlace.remove(attempt);
    if (!attempt.holdsClaim()) {
      return null;
    }
    attempt.job().claim = null;
    attempt.job().interruptionsInARow = 0;
    return attempt.job();
  }

  private Job add(String name, @Nullable String tenant) {
    Job job = new Job(name);
    job.tenant = tenant;
    job.placeInOrder = ++places;
    jobs.put(name, job);
    return job;
  }

  private void makeDue(Job job) {
    job.state = PENDING;
    job.unconfirmed = false;
    job.dueAt = now;
  }

  private void finish(Job job, JobState state) {
    if (sharing.cap() == 0 && !sharing.ordered()) {
      holdingAPlace.remove(job.claim);
    }
    job.state = state;
    job.claim = null;
    job.first = false;
    job.heldAsSuspect = false;
    job.interruptionsInARow = 0;
  }

  private static void empty(Job job) {
    forgetProgress(job);
    job.result = null;
    job.pruned = true;
  }

  private static void forgetProgress(Job job) {
    job.stop = null;
    job.checkpoints.clear();
    job.signals.clear();
  }

  boolean isDue(Job job) {
    return job.state == PENDING && job.dueAt <= now && !job.heldAsSuspect && !job.unconfirmed;
  }

  static boolean isOut(Job job) {
    return job.state == QUEUED || (job.state == PENDING && job.unconfirmed);
  }

  private static boolean isSuspect(Job job) {
    return job.interruptionsInARow >= 2;
  }

  private Group group(String name) {
    return groups.computeIfAbsent(name, any -> new Group());
  }

  private Map<JobState, Long> count(Predicate<Job> wanted) {
    Map<JobState, Long> counts = new EnumMap<>(JobState.class);
    for (JobState state : JobState.values()) {
      counts.put(state, (long) where(wanted.and(job -> job.state == state)).size());
    }
    return counts;
  }
}

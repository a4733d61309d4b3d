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
import io.waybill.ledger.property.ModelJob.Stop;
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
  static final int NEVER = Integer.MAX_VALUE;

  /** The minute of the UTC day at which a sequence starts. */
  static final int START = 21 * 60;

  private static final class Group {
    boolean hasThen;
    boolean armed;
    boolean gainedAJob;
  }

  final MoneyModel money = new MoneyModel(this);
  final CallsModel calls = new CallsModel(this);
  final WaitsModel waits = new WaitsModel(this);
  final BatchesModel batches = new BatchesModel(this);
  final FunctionsModel functions = new FunctionsModel(this);
  final Map<String, ModelJob> jobs = new LinkedHashMap<>();
  final Map<Integer, ModelAttempt> attempts = new TreeMap<>();
  private final List<ModelAttempt> holdingAPlace = new ArrayList<>();
  private final Map<String, Group> groups = new TreeMap<>();
  private Step.Share sharing = new Step.Share(0, false);
  private int places;
  int now;

  static int day(int time) {
    return (START + time) / (24 * 60);
  }

  void share(Step.Share next) {
    if (!next.equals(sharing)) {
      where(job -> job.tenant != null && isOut(job)).forEach(this::makeDue);
    }
    sharing = next;
  }

  Novelty submit(Step.Submit submit) {
    ModelJob job = jobs.get(submit.job());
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

  private static Novelty compare(ModelJob job, Step.Submit submit) {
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
    where(job -> job.waitsFor != null && job.dueAt <= now).forEach(this::wake);
    where(job -> job.state == PENDING && !isOut(job) && job.expiresAt <= now)
        .forEach(job -> finish(job, DEAD));

    List<String> allowed = names(where(job -> job.tenant == null && isDue(job)));
    int expected = allowed.size();
    for (String tenant : TENANTS) {
      List<ModelJob> ready = readyOf(tenant);
      long out =
          where(job -> isOut(job) && tenant.equals(job.tenant)).size()
              + holdingAPlace.stream().filter(each -> tenant.equals(each.job.tenant)).count();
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

  private List<ModelJob> readyOf(String tenant) {
    List<ModelJob> due = where(job -> tenant.equals(job.tenant) && isDue(job));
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
            .anyMatch(each -> tenant.equals(each.job.tenant) && each.job.parent == null);
    return due.stream().filter(job -> job.parent != null || (job.first && !oneRuns)).toList();
  }

  /** The table of deliveries in docs/guarantees.md. */
  Set<Action> actionsFor(String name, Spelling spelling) {
    ModelJob job = jobs.get(name);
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
    ModelJob job = jobs.get(name);
    job.claim = new ModelAttempt(number, job, now);
    job.waitsFor = null;
    job.mayHaveCheckpoints = true;
    job.state = RUNNING;
    job.attempts++;
    job.expiresAt = NEVER;
    attempts.put(number, job.claim);
    holdingAPlace.add(job.claim);
    String waited =
        job.patience == null
            ? ""
            : Seen.waited((now - job.patience.since()) / 60, job.patience.refusals());
    return job.failures + " failures, " + waited + goOn(job, number);
  }

  private String goOn(ModelJob job, int number) {
    Stop stop = job.stop;
    if (stop == null) {
      return "from the top";
    } else if (stop.step == null) {
      return "at its step with " + Seen.output(job.name, stop.by.number);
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
            Seen.output(job.name, stop.by.number),
            signal,
            stop.children.stream().map(child -> child.state + " " + child.result).toList());
  }

  String call(int number, String request) {
    ModelAttempt attempt = attempts.get(number);
    ModelJob job = attempt.job;
    boolean counts = job.keeps(attempt.stage);
    if (counts && attempt.rerun && job.checkpoints.containsKey(request)) {
      return "reused " + job.checkpoints.get(request);
    } else if (counts) {
      job.checkpoints.putIfAbsent(request, Seen.output(job.name, number));
    }
    return attempt.holdsClaim() ? "bought" : "bought late";
  }

  boolean succeed(int number) {
    ModelJob job = end(number);
    if (job != null) {
      finish(job, DONE);
      job.result = Seen.output(job.name, number);
      job.checkpoints.clear();
      job.record.clear();
      job.stop = null;
    }
    return job != null;
  }

  void fail(int number, Step.Failure how) {
    int interruptions = attempts.get(number).job.interruptionsInARow;
    WaitsModel.Patience patience = attempts.get(number).job.patience;
    ModelJob job = end(number);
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
      job.patience = patience;
    } else if (how != Step.Failure.ERROR) {
      job.dueAt += Step.DELAY;
    }
  }

  boolean park(Step.Park step) {
    ModelAttempt attempt = attempts.get(step.attempt());
    ModelJob job = end(step.attempt());
    if (job == null) {
      return false;
    }
    job.state = PARKED;
    job.attempts--;
    job.stage++;
    job.failures = 0;
    job.checkpoints.clear();
    job.record.clear();
    job.stop = new Stop(attempt, step.kind(), step);
    job.stop.until = step.hasTime() ? now + Step.DELAY : NEVER;
    job.stop.children.addAll(addChildren(job, step.children()));
    return true;
  }

  List<ModelJob> addChildren(ModelJob job, int count) {
    for (int i = 0; i < count; i++) {
      ModelJob child = add(job.name + "." + job.children.size(), job.tenant);
      child.parent = job;
      child.takesTurns = job.takesTurns;
      job.children.add(child);
    }
    return List.copyOf(job.children.subList(job.children.size() - count, job.children.size()));
  }

  /** Judges the ledger's choice of jobs to wake where it has one, and gives the groups' notices. */
  List<String> endWaits(List<String> woken) {
    waits.look(woken);
    where(
            job ->
                job.state == PARKED
                    && (hasCome(job) || (hasAReply(job) && woken.contains(job.name))))
        .forEach(this::makeDue);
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

  private boolean hasAReply(ModelJob job) {
    ModelAttempt parked = job.stop.by;
    return job.stop.step == null
        && parked.openRequests.stream().anyMatch(request -> !batches.isStored(parked, request));
  }

  boolean hasCome(ModelJob job) {
    ModelAttempt parked = job.stop.by;
    if (job.stop.step == null) {
      return FunctionsModel.hasCome(parked)
          || parked.openRequests.stream().anyMatch(request -> batches.mustWake(parked, request));
    }
    return switch (job.stop.step.kind()) {
      case SIGNAL -> job.signals.containsKey(job.stop.step.signal());
      case CHILDREN -> job.stop.children.stream().allMatch(child -> child.state.isFinished());
      default -> false;
    };
  }

  void passAnHour(List<Integer> frozen) {
    now += 60;
    where(job -> job.state == PENDING && job.unconfirmed).forEach(this::makeDue);
    holdingAPlace.removeIf(attempt -> frozen.contains(attempt.number));
    for (ModelJob job : where(job -> job.claim != null && frozen.contains(job.claim.number))) {
      job.claim = null;
      makeDue(job);
      job.heldAsSuspect = ++job.interruptionsInARow >= 2;
      if (job.interruptionsInARow == 4) {
        finish(job, DEAD);
      }
    }
  }

  Signalled signal(String to, String name, Spelling value) {
    ModelJob job = jobs.get(to);
    if (job.pruned) {
      return Signalled.PRUNED;
    } else if (job.signals.containsKey(name)) {
      return sendAgain(job, name, value);
    } else if (job.state == DONE) {
      return Signalled.DONE;
    }
    job.signals.put(name, value);
    job.signalledAt.put(name, now);
    return Signalled.SENT;
  }

  /** A signal can be corrected if a function has died without taking it. */
  private static Signalled sendAgain(ModelJob job, String name, Spelling value) {
    FunctionsModel.Entry wait = job.record.get(name);
    if (job.signals.get(name).sameValueAs(value)) {
      return Signalled.KNOWN;
    } else if (job.state != DEAD || wait == null || wait.outcome != null || wait.passed) {
      return Signalled.DIFFERS;
    }
    job.signals.put(name, value);
    return Signalled.SENT;
  }

  List<String> cancel(List<String> names) {
    List<ModelJob> changed =
        where(job -> names.contains(job.name) && job.state != DONE && job.state != CANCELLED);
    changed.forEach(job -> finish(job, CANCELLED));
    changed.forEach(this::cancelDescendants);
    return names(changed);
  }

  private void cancelDescendants(ModelJob job) {
    for (ModelJob child : job.children) {
      if (!child.state.isFinished()) {
        finish(child, CANCELLED);
      }
      cancelDescendants(child);
    }
  }

  List<String> replay(List<String> names, boolean fresh) {
    List<ModelJob> changed = where(job -> names.contains(job.name) && job.canBeReplayed());
    changed.forEach(job -> revive(job, fresh));
    changed.forEach(fresh ? this::cancelDescendants : this::replayAwaited);
    changed.forEach(this::reviveParent);
    return names(changed);
  }

  private void reviveParent(ModelJob child) {
    ModelJob parent = child.parent;
    if (parent == null) {
      return;
    }
    FunctionsModel.Entry map = FunctionsModel.failedMapOf(child);
    boolean diedOfIt =
        parent.stop != null && parent.stop.diedHere && parent.stop.children.contains(child);
    if (parent.state == DEAD && (diedOfIt || map != null)) {
      revive(parent, false);
      reviveParent(parent);
    }
  }

  private void replayAwaited(ModelJob job) {
    List<ModelJob> awaited = new ArrayList<>(job.state == PARKED ? job.stop.children : List.of());
    FunctionsModel.notPast(job).forEach(entry -> awaited.addAll(entry.children));
    for (ModelJob child : job.children) {
      if (awaited.contains(child) && child.canBeReplayed()) {
        revive(child, false);
        replayAwaited(child);
      }
    }
  }

  private void revive(ModelJob job, boolean fresh) {
    makeDue(job);
    job.mayHaveCheckpoints = true;
    job.failures = 0;
    job.expiresAt = NEVER;
    job.placeInOrder = ++places;
    job.callsAtReplay = calls.started;
    functions.replay(job);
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
    for (ModelJob job : where(job -> job.state.isFinished() && (deadToo || job.state != DEAD))) {
      if (!job.pruned && (job.parent == null || job.parent.state == DONE || job.parent.pruned)) {
        empty(job);
        pruned++;
      }
    }
    return pruned;
  }

  List<ModelJob> selected(Step.Selection by, String name) {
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

  private void erase(ModelJob job) {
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
        jobs.values().stream().map(job -> job.seen(calls.seen(job))).toList(),
        money.seen(),
        counts,
        groups.keySet().stream().filter(name -> groups.get(name).armed).toList());
  }

  /** In the order stored, so a parent comes before its children. */
  List<ModelJob> where(Predicate<ModelJob> wanted) {
    return jobs.values().stream().filter(wanted).toList();
  }

  static List<String> names(List<ModelJob> jobs) {
    return new ArrayList<>(jobs.stream().map(job -> job.name).toList());
  }

  /** Gives the attempt's job if the claim still held. */
  @Nullable ModelJob end(int number) {
    ModelAttempt attempt = attempts.remove(number);
    holdingAPlace.remove(attempt);
    if (!attempt.holdsClaim()) {
      return null;
    }
    attempt.job.claim = null;
    attempt.job.interruptionsInARow = 0;
    attempt.job.patience = null;
    return attempt.job;
  }

  private ModelJob add(String name, @Nullable String tenant) {
    ModelJob job = new ModelJob(name);
    job.tenant = tenant;
    job.placeInOrder = ++places;
    jobs.put(name, job);
    return job;
  }

  void wake(ModelJob job) {
    job.waitsFor = null;
    job.dueAt = Math.min(job.dueAt, now);
  }

  void makeDue(ModelJob job) {
    job.state = PENDING;
    job.unconfirmed = false;
    job.dueAt = now;
  }

  private void finish(ModelJob job, JobState state) {
    if (sharing.cap() == 0 && !sharing.ordered()) {
      holdingAPlace.remove(job.claim);
    }
    job.state = state;
    job.claim = null;
    job.first = false;
    job.heldAsSuspect = false;
    job.interruptionsInARow = 0;
    job.waitsFor = null;
    job.patience = null;
    // It may have died of a child that has since been replayed.
    if (state == DEAD
        && FunctionsModel.notPast(job).stream().anyMatch(map -> map.namesAReplayedChild())) {
      revive(job, false);
    }
  }

  private static void empty(ModelJob job) {
    forgetProgress(job);
    job.result = null;
    job.pruned = true;
  }

  private static void forgetProgress(ModelJob job) {
    job.stop = null;
    job.checkpoints.clear();
    job.record.clear();
    job.signals.clear();
    job.signalledAt.clear();
  }

  boolean isDue(ModelJob job) {
    return job.state == PENDING && job.dueAt <= now && !job.heldAsSuspect && !job.unconfirmed;
  }

  static boolean isOut(ModelJob job) {
    return job.state == QUEUED || (job.state == PENDING && job.unconfirmed);
  }

  private static boolean isSuspect(ModelJob job) {
    return job.interruptionsInARow >= 2;
  }

  private Group group(String name) {
    return groups.computeIfAbsent(name, any -> new Group());
  }

  private Map<JobState, Long> count(Predicate<ModelJob> wanted) {
    Map<JobState, Long> counts = new EnumMap<>(JobState.class);
    for (JobState state : JobState.values()) {
      counts.put(state, (long) where(wanted.and(job -> job.state == state)).size());
    }
    return counts;
  }
}

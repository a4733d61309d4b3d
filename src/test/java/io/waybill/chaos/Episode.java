package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** One fault from start to end: load, inject, heal, drain. The fault's script steers it. */
final class Episode {
  private static final Pattern ID = Pattern.compile("\\d{1,5}-[a-z]");

  final Scenario scenario;
  final Rig rig;
  final Pace pace;
  final Random random;
  final Load load;
  final Observer observer;

  private final List<String> breaches = new ArrayList<>();
  private final Set<String> doomed = new HashSet<>();
  private Predicate<String> mayRepeat = id -> false;
  private boolean crashesExpected;
  private int earlierCrashes;
  private Duration recoveryLimit = Patience.LIMIT;
  private Instant healedAt = Instant.now();
  private List<String> acceptedBeforeHealing = List.of();
  private Instant deadline = Instant.MAX;

  Episode(Scenario scenario, Rig rig, int number, long seed) {
    this.scenario = scenario;
    this.rig = rig;
    pace = rig.pace;
    random = new Random(seed);
    String prefix = number + "-" + scenario + "-";
    load = new Load(rig, prefix, random.nextLong());
    observer = new Observer(rig, prefix, rig.service.log);
  }

  /** Whether the id has the form of those that episodes give their jobs. */
  static boolean mayOwn(String id) {
    return ID.matcher(id).lookingAt();
  }

  /** Plays the script. False if it could not be played out, which leaves the rig in any state. */
  boolean play() throws InterruptedException {
    Instant start = Instant.now();
    earlierCrashes = rig.fleet.crashes().size();
    Fault sampler = Rig.everySecond(observer::rows);
    load.start();
    try {
      awaitProgress();
      sleep(Duration.ofMillis(random.nextInt(pace.pick(3000, 300))));
      load.tied.round();
      playBesideSubmitter();
      // While the load goes on, since a tenant must not have to wait until the others are quiet.
      List<String> turns = load.tied.oneForEachTenant();
      awaitProgress();
      awaitFinished(turns);
      load.stop();
      load.tied.pause();
      Patience.until("the drain", () -> observer.unfinished().isEmpty());
      Patience.until("each group's last job", () -> observer.heardEveryGroupEnd(load));
      expect(crashesExpected || crashes().isEmpty(), "a worker died by itself");
      expect(rig.pythons.processes().stream().allMatch(Child::alive), "a Python process ended");
      breaches.addAll(rig.wire.wrongSettlements(start));
      return true;
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception | AssertionError e) {
      breaches.add(e.toString());
      return false;
    } finally {
      deadline = Instant.now();
      load.stop();
      sampler.close();
    }
  }

  /** In a full run, {@code waybill submit} meets every fault too, and is run again if it fails. */
  private void playBesideSubmitter() throws Exception {
    if (!pace.full()) {
      scenario.play(this);
      return;
    }
    List<Job> jobs = load.jobs(Queue.WRITING, 20);
    try (Child submitter = load.submitter(rig.jar, jobs)) {
      scenario.play(this);
      if (!Set.of(0, 3).contains(submitter.awaitExit().code())) {
        try (Child again = load.submitter(rig.jar, jobs)) {
          again.awaitExit().orFail();
        }
      }
    }
    load.accept(jobs);
  }

  /** Judges the episode by all that has happened up to now, which may be long after its end. */
  Outcome outcome() {
    List<History> jobs = observer.histories(load);
    Audit audit = Audit.of(jobs, observer.groupEnds(load, jobs), deadline);
    var found = new ArrayList<>(breaches);
    found.addAll(Outcome.breaches(load, jobs, audit, doomed, mayRepeat));
    Set<String> waiting = Set.copyOf(acceptedBeforeHealing);
    List<History> recovering = jobs.stream().filter(job -> waiting.contains(job.id())).toList();
    Outcome.note(
        found,
        "jobs took more than " + recoveryLimit.toSeconds() + " s to recover",
        recovering,
        job -> pace.full() && recovery(job).compareTo(recoveryLimit) > 0);
    Duration recovery =
        recovering.stream().map(this::recovery).max(Duration::compareTo).orElse(Duration.ZERO);
    return new Outcome(scenario.toString(), audit, recovery, found);
  }

  /** Starts the clock: recovery lasts until every job accepted by now has finished. */
  void healed() {
    healedAt = Instant.now();
    acceptedBeforeHealing = Load.ids(load.accepted());
  }

  Instant healedAt() {
    return healedAt;
  }

  void mustRecoverWithin(Duration limit) {
    recoveryLimit = limit;
  }

  /** Unless a script says so, no job may be called twice. */
  void mayRepeat(Predicate<String> ids) {
    mayRepeat = mayRepeat.or(ids);
  }

  void mustEndDead(String id) {
    doomed.add(id);
  }

  void expectDead(Job job, String reason) {
    mustEndDead(job.id());
    History.Row row = observer.rows().get(job.id());
    expect(String.valueOf(row.error()).contains(reason), job.id() + " ended as " + row);
  }

  /** No job's row of {@code waybill.jobs} may meet this SQL condition. */
  void expectNone(String condition, Object... parameters) {
    Set<String> ids = observer.where(condition, parameters);
    expect(
        ids.isEmpty(),
        ids.size() + " jobs have " + condition + ", such as " + ids.stream().limit(3).toList());
  }

  /** No job's count in this column may pass {@code most}, apart from its planned failure. */
  void expectAtMost(String column, int most) {
    expectNone(
        column + " > ? + (id = ANY (?))::int", most, load.failingOnce().toArray(String[]::new));
  }

  /** The steady load must not have noticed what went on beside it since {@code start}. */
  void expectUnhindered(Instant start, int seconds) throws SQLException {
    awaitProgress();
    if (pace.full()) {
      expectNone(
          "queue = ANY (?) AND created_at > ?"
              + " AND coalesce(finished_at, now()) - created_at > interval '%s s'"
                  .formatted(seconds),
          Queue.LOADED.stream().map(Queue::toString).toArray(String[]::new),
          Timestamp.from(start));
    }
  }

  /** How the workers ended that died by themselves in this episode. */
  List<Child.Exit> crashes() {
    return rig.fleet.crashes().stream().skip(earlierCrashes).toList();
  }

  void workersMayCrash() {
    crashesExpected = true;
  }

  void expect(boolean held, String otherwise) {
    if (!held) {
      breaches.add(otherwise);
    }
  }

  void expectWithin(Duration limit, Instant start, String what) {
    Duration took = Duration.between(start, Instant.now());
    expect(!pace.full() || took.compareTo(limit) <= 0, what + " took " + took.toMillis() + " ms");
  }

  void sleep(Duration length) throws InterruptedException {
    Thread.sleep(length.toMillis());
  }

  void awaitFinished(Collection<String> ids) {
    Patience.until("jobs to finish", () -> Collections.disjoint(observer.unfinished(), ids));
  }

  /** The job's first call, which may not have been answered yet. */
  CountingService.Call awaitCall(Job job) {
    Predicate<CountingService.Call> own = call -> call.job().equals(job.id());
    Patience.until("a call for " + job.id(), () -> !rig.service.calls(own).isEmpty());
    return rig.service.calls(own).get(0);
  }

  /** Waits until a new job has gone all the way through each loaded queue. */
  void awaitProgress() throws SQLException {
    awaitFinished(load.burst(1));
  }

  /** Holds every call until the fault is closed, and waits until each worker has some open. */
  Fault holdCalls() throws SQLException {
    Fault held = rig.service.hold();
    load.burst(6);
    for (Child worker : rig.fleet.workers()) {
      Patience.until(
          "a call from every worker",
          () -> rig.service.held().stream().anyMatch(call -> call.worker() == worker.pid()));
    }
    return held;
  }

  /** While calls are held, waits until every running job has come as far as its last step. */
  void awaitAllHeld() {
    Patience.until(
        "every running job to be held",
        () -> rig.service.heldJobs().containsAll(observer.in("running")));
  }

  /** While calls are held, waits until they fill the loaded queues' slots, and so many others. */
  void awaitSlotsHeld(int others) {
    int slots = pace.slots() * Fleet.SIZE * Queue.LOADED.size() + others;
    Patience.until(
        "every slot to be taken",
        () -> rig.service.heldJobs().stream().filter(id -> !load.tied.owns(id)).count() >= slots);
  }

  /**
   * For a fault that takes the ledger back in time. No batch is open until it is closed, since the
   * jobs of one that Waybill has read and deleted meanwhile would wait an hour past their deadline.
   */
  Fault beforeRestore() {
    observer.noteRestore();
    Fault unbatched = load.tied.withoutBatches();
    awaitFinished(
        Load.ids(load.accepted().stream().filter(job -> job.kind().isBatched()).toList()));
    return unbatched;
  }

  /** Submits to each loaded queue, and waits until the broker has confirmed it all. */
  List<String> backlog(int each) throws SQLException {
    List<String> ids = load.burst(each);
    awaitConfirmed(ids);
    return ids;
  }

  void awaitConfirmed(Collection<String> ids) {
    Patience.until("the backlog", () -> Collections.disjoint(observer.in("pending"), ids));
  }

  private Duration recovery(History job) {
    Instant end =
        job.row() == null || job.row().finishedAt() == null ? deadline : job.row().finishedAt();
    return end.isAfter(healedAt) ? Duration.between(healedAt, end) : Duration.ZERO;
  }
}

package io.waybill.chaos;

import static java.util.stream.Collectors.toSet;

import io.waybill.chaos.CountingService.Call;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Workers that die, freeze, restart, or start at a bad time. */
final class WorkerFaults {
  private WorkerFaults() {}

  /** The held calls all end at once, so the kill lands among claims, commits and acks. */
  static void kill(Episode episode) throws Exception {
    Fleet fleet = episode.rig.fleet;
    // The oldest is spared, to show what a long life does to a worker.
    Child victim = fleet.workers().get(Fleet.SIZE - 1);
    try (Fault held = episode.holdCalls()) {
      episode.backlog(20);
      episode.load.submit(List.of(episode.load.job(Queue.PLAIN, 2000)));
    }
    episode.sleep(Duration.ofMillis(episode.random.nextInt(40)));
    fleet.kill(victim);
    episode.healed();
    mayRepeatWhatRuns(episode, victim);
    episode.mustRecoverWithin(Duration.ofSeconds(30));
    refill(episode);
  }

  static void freeze(Episode episode) throws Exception {
    Child victim = anyWorker(episode);
    Fault held = episode.holdCalls();
    List<Call> late;
    try (Fault frozen = victim.freeze()) {
      // A tied job's next message may wait in the frozen worker's buffer, which nothing fills.
      late =
          episode.rig.service.held().stream()
              .filter(c -> c.worker() == victim.pid() && episode.observer.owns(c.job()))
              .filter(c -> !episode.load.tied.owns(c.job()))
              .toList();
      held.close();
      // Fills the frozen worker's prefetch buffer, or its own jobs could be sent back to it.
      episode.load.burst(40);
      mayRepeatWhatRuns(episode, victim);
      episode.awaitFinished(late.stream().map(Call::job).toList());
    }
    episode.healed();
    Instant thawed = Instant.now();
    Patience.until(
        "the thawed worker to take new jobs",
        () ->
            episode.observer.calls().stream()
                .anyMatch(
                    c -> c.worker() == victim.pid() && c.at().isAfter(thawed.plusSeconds(2))));
    Map<String, History.Row> rows = episode.observer.rows();
    for (Call call : late) {
      episode.expect(
          !Long.toString(call.number()).equals(rows.get(call.job()).result()),
          "a late result was committed: " + call);
    }
  }

  /** One of the two has locked a parent and stored its children, and has not committed. */
  static void freezeWhileParking(Episode episode) throws Exception {
    Rig rig = episode.rig;
    List<Child> workers = rig.fleet.workers();
    episode.mayRepeat(id -> true);
    Fault storing = rig.postgres.hold("from waybill.store(");
    episode.load.tied.round();
    storing.awaitHit();
    Child third;
    try (Fault one = workers.get(0).freeze();
        Fault other = workers.get(1).freeze()) {
      storing.close();
      Set<String> running = episode.observer.in("running");
      third = rig.fleet.start();
      Patience.until(
          "the frozen workers' claims to lapse",
          () ->
              Collections.disjoint(
                  episode.observer.where("state = 'running' AND interruptions = 0"), running));
    }
    episode.healed();
    rig.fleet.stop(third).orFail();
    awaitEveryWorker(episode);
  }

  /** Each closed channel counts against the delivery limit of every message in the buffer. */
  static void restarts(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Instant start = Instant.now();
    rig.fleet.stop(rig.fleet.workers().get(0));
    try (Fault slow = rig.service.slowDown(1000)) {
      List<String> ids = episode.load.submit(episode.load.jobs(Queue.NARROW, 150));
      String last = ids.get(ids.size() - 1);
      Instant round = start;
      for (int i = 0; i < episode.pace.pick(30, 22); i++) {
        awaitDelivery(rig, round, last);
        round = Instant.now();
        // To the broker a cut connection is a restart, and it spares a brief run a JVM's start.
        if (episode.pace.full() || i == 0) {
          rig.fleet.stopAll();
          round = Instant.now();
          rig.fleet.start();
        } else {
          rig.wire.cut();
        }
      }
      awaitDelivery(rig, round, last);
    }
    episode.healed();
    episode.expect(
        rig.wire.sawLetter(start, "delivery_limit"),
        "no message reached the delivery limit, so nothing was shown");
    refill(episode);
  }

  /** One signal waits for a long call, and a second hands the running jobs back. */
  static void stopDuringCall(Episode episode) throws Exception {
    Fleet fleet = episode.rig.fleet;
    Job slow = episode.load.job(Queue.WRITING, episode.pace.seconds(120, 5).toMillis());
    episode.load.submit(List.of(slow));
    long caller = episode.awaitCall(slow).worker();
    Child patient = fleet.workers().stream().filter(w -> w.pid() == caller).findAny().orElseThrow();
    fleet.stop(patient).orFail();
    episode.expect(episode.observer.in("done").contains(slow.id()), "the stop did not wait");
    refill(episode);

    Child hurried = anyWorker(episode);
    try (Fault held = episode.holdCalls()) {
      episode.awaitAllHeld();
      ProcessHandle.of(hurried.pid()).orElseThrow().destroy();
      hurried.awaitOutput("The stop waits for");
      fleet.stop(hurried).orFail();
      List<String> handedBack =
          episode.rig.service.held().stream()
              .filter(call -> mayRunThrough(call, hurried))
              .map(Call::job)
              .toList();
      episode.mayRepeat(handedBack::contains);
    }
    episode.healed();
    refill(episode);
    episode.expectAtMost("attempts", 1);
  }

  /**
   * The routes and functions change, one process after another, while jobs are parked at every kind
   * of wait. Under a heavy load the oldest worker stays, so both versions go on side by side.
   */
  static void deploy(Episode episode) throws Exception {
    Rig rig = episode.rig;
    TiedLoad tied = episode.load.tied;
    try (Fault unsignalled = tied.pause();
        Fault unfinished = rig.providers.endBatches((provider, batch) -> {})) {
      tied.round();
      for (Queue queue : List.of(Queue.CAPPED, Queue.BATCHED, Queue.AGENTS, Queue.PYTHON)) {
        Patience.until(
            "a parked job in " + queue,
            () -> !episode.observer.where("state = 'parked' AND queue = ?", queue + "").isEmpty());
      }
      rig.fleet.release();
      for (Child old :
          rig.fleet.workers().subList(episode.pace.equals(Pace.HEAVY) ? 1 : 0, Fleet.SIZE)) {
        rig.fleet.stop(old).orFail();
        refill(episode);
      }
      for (Child old : rig.pythons.processes()) {
        rig.pythons.stop(old);
        rig.pythons.fill();
      }
    }
    episode.healed();
  }

  static void startWithout(Episode episode, String server) throws Exception {
    Fleet fleet = episode.rig.fleet;
    fleet.stopAll();
    Instant start = Instant.now();
    Child worker;
    try (Fault down = episode.rig.servers.kill(server)) {
      worker = fleet.start();
      worker.awaitOutput(Logs.OUTAGE_BEGAN);
      episode.sleep(episode.pace.seconds(15, 3));
    }
    episode.healed();
    episode.rig.wire.awaitConsumers(start, 1, Queue.LOADED);
    Logs.expectOneOutage(episode, worker, 0);
    refill(episode);
  }

  /** Three faults that begin and end in a random order, and a kill in their midst. */
  static void severalAtOnce(Episode episode) throws Exception {
    Rig rig = episode.rig;
    List<Child> workers = rig.fleet.workers();
    var injections =
        new ArrayList<Supplier<Fault>>(
            List.of(
                () -> rig.servers.kill("postgres"),
                () -> rig.servers.kill("rabbit1"),
                () -> workers.get(0).freeze(),
                () -> {
                  rig.fleet.kill(workers.get(1));
                  return new Fault(rig.fleet::fill);
                }));
    Collections.shuffle(injections, episode.random);
    episode.mayRepeat(id -> true);
    episode.load.burst(40);
    var faults = new ArrayList<Fault>();
    for (Supplier<Fault> injection : injections) {
      faults.add(injection.get());
      episode.sleep(Duration.ofMillis(episode.random.nextInt(episode.pace.pick(5000, 500))));
    }
    Collections.shuffle(faults, episode.random);
    for (Fault fault : faults) {
      episode.sleep(Duration.ofMillis(episode.random.nextInt(episode.pace.pick(8000, 500))));
      fault.close();
    }
    episode.healed();
    awaitEveryWorker(episode);
  }

  /** Starts the missing workers, and waits until all are at work. */
  static void refill(Episode episode) {
    episode.rig.fleet.fill();
    awaitEveryWorker(episode);
  }

  static void awaitEveryWorker(Episode episode) {
    Instant start = Instant.now();
    Patience.until(
        "every worker to take jobs",
        () ->
            episode.rig.service.calls(call -> call.at().isAfter(start)).stream()
                    .map(Call::worker)
                    .filter(worker -> worker > 0)
                    .distinct()
                    .count()
                >= Fleet.SIZE);
  }

  private static Child anyWorker(Episode episode) {
    return episode.rig.fleet.workers().get(episode.random.nextInt(Fleet.SIZE));
  }

  /** Only jobs that were running may run again, and none that another worker had called for. */
  private static void mayRepeatWhatRuns(Episode episode, Child victim) throws InterruptedException {
    // A claim that the victim had already sent may still be on its way.
    episode.sleep(Duration.ofSeconds(1));
    Set<String> running = episode.observer.in("running");
    // One that failed as planned or parked on another worker may have gone on to the victim.
    List<String> failingOnce = episode.load.failingOnce();
    Set<String> others =
        episode.observer.calls().stream()
            .filter(
                call ->
                    call.last()
                        && !mayRunThrough(call, victim)
                        && !failingOnce.contains(call.job()))
            .map(Call::job)
            .collect(toSet());
    episode.mayRepeat(id -> running.contains(id) && !others.contains(id));
  }

  /** A Python process does not know which worker holds its job. */
  private static boolean mayRunThrough(Call call, Child worker) {
    return call.worker() == worker.pid() || call.worker() < 0;
  }

  private static void awaitDelivery(Rig rig, Instant since, String id) {
    Patience.until(
        "a full prefetch buffer",
        () ->
            !rig.wire
                .since(since, f -> f.is(Frame.Kind.DELIVER, id) && Queue.isWorkQueue(f.queue()))
                .isEmpty());
  }
}

package io.waybill.chaos;

import io.waybill.chaos.CountingService.Call;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Python processes that die or freeze, or lose their connections, while the workers live. */
final class PythonFaults {
  private PythonFaults() {}

  /** The held calls all end at once, so the kill lands among outputs and results. */
  static void kill(Episode episode) throws Exception {
    Pythons pythons = episode.rig.pythons;
    Child victim = anyProcess(episode);
    try (Fault held = episode.rig.service.hold()) {
      awaitHeld(episode, victim);
      episode.load.tied.submit(Queue.PYTHON, Kind.AGENT, 4);
      episode.sleep(Duration.ofMillis(episode.random.nextInt(300)));
    }
    episode.sleep(Duration.ofMillis(episode.random.nextInt(4)));
    pythons.kill(victim);
    episode.healed();
    episode.mustRecoverWithin(Duration.ofSeconds(40));
    pythons.fill();
    mayRepeatTheInterrupted(episode);
  }

  static void freeze(Episode episode) throws Exception {
    Child victim = anyProcess(episode);
    Fault held = episode.rig.service.hold();
    List<Call> late = awaitHeld(episode, victim);
    try (Fault frozen = victim.freeze()) {
      held.close();
      episode.awaitFinished(late.stream().map(Call::job).toList());
    }
    episode.healed();
    Instant thawed = Instant.now();
    Patience.until(
        "the thawed process to take new jobs",
        () -> {
          List<String> ids = episode.load.tied.submit(Queue.PYTHON, Kind.AGENT, 4);
          episode.awaitFinished(ids);
          return episode.rig.service.calls(call -> call.at().isAfter(thawed)).stream()
              .anyMatch(c -> c.worker() == Pythons.asWorker(victim) && ids.contains(c.job()));
        });
    Map<String, History.Row> rows = episode.observer.rows();
    for (Call call : late) {
      episode.expect(
          !Long.toString(call.number()).equals(rows.get(call.job()).result()),
          "a late result was committed: " + call);
    }
    mayRepeatTheInterrupted(episode);
  }

  /**
   * The steps end while there is no connection. Their outputs are handed in, so only a step that
   * failed runs again.
   */
  static void cut(Episode episode) throws Exception {
    for (int i = 0; i < episode.pace.pick(5, 2); i++) {
      Fault held = episode.rig.service.hold();
      String failing = episode.load.tied.submitFailingOnce(Queue.PYTHON, Kind.AGENT);
      Patience.until("a held failure", () -> episode.rig.service.heldJobs().contains(failing));
      List<Call> open = awaitHeld(episode, anyProcess(episode));
      try (Fault away = episode.rig.pythons.balancer.refuse()) {
        held.close();
        episode.sleep(Duration.ofMillis(episode.random.nextInt(episode.pace.pick(4000, 500))));
      }
      episode.healed();
      episode.awaitFinished(open.stream().map(Call::job).toList());
      // A process that comes back to the other worker leaves its claims to lapse.
      mayRepeatTheInterrupted(episode);
      for (Call call : open) {
        episode.expect(
            Long.toString(call.number()).equals(episode.observer.rows().get(call.job()).result())
                || episode.load.failingOnce().contains(call.job()),
            "an output was not handed in: " + call);
      }
    }
  }

  private static Child anyProcess(Episode episode) {
    return episode.rig.pythons.processes().get(episode.random.nextInt(Pythons.SIZE));
  }

  /** While calls are held, submits until the process has some, and gives those. */
  private static List<Call> awaitHeld(Episode episode, Child process) {
    CountingService service = episode.rig.service;
    Patience.until(
        "a held call of a Python process",
        () -> {
          List<String> ids = episode.load.tied.submit(Queue.PYTHON, Kind.AGENT, 2);
          Patience.until(
              "their last steps",
              () -> !heldBy(service, process).isEmpty() || service.heldJobs().containsAll(ids));
          return !heldBy(service, process).isEmpty();
        });
    return heldBy(service, process);
  }

  private static List<Call> heldBy(CountingService service, Child process) {
    return service.held().stream().filter(c -> c.worker() == Pythons.asWorker(process)).toList();
  }

  private static void mayRepeatTheInterrupted(Episode episode) {
    episode.awaitFinished(
        episode.observer.where("queue = ? AND state = 'running'", Queue.PYTHON + ""));
    episode.mayRepeat(
        episode.observer.where("queue = ? AND interruptions > 0", Queue.PYTHON + "")::contains);
  }
}

package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that workers say once that an outage began, and once that it ended. */
final class Logs {
  static final String OUTAGE_BEGAN = "Waiting for";
  private static final String OUTAGE_ENDED = "No longer waiting for";

  private final Episode episode;
  private final Map<Child, Integer> alreadyWritten = new HashMap<>();

  /** Looks only at what the workers write from now on. */
  Logs(Episode episode) {
    this.episode = episode;
    episode.rig.fleet.workers().forEach(w -> alreadyWritten.put(w, w.err().length()));
  }

  void expectOneOutage() {
    alreadyWritten.forEach((worker, from) -> expectOneOutage(episode, worker, from));
  }

  static void expectOneOutage(Episode episode, Child worker, int from) {
    Patience.until(
        "the end of the outage in the log", () -> worker.err().indexOf(OUTAGE_ENDED, from) >= 0);
    List<String> lines = worker.err().substring(from).lines().toList();
    for (String phrase : List.of(OUTAGE_BEGAN, OUTAGE_ENDED)) {
      long times = lines.stream().filter(line -> line.contains(phrase)).count();
      episode.expect(
          times == 1, "worker " + worker.pid() + " logged '" + phrase + "' " + times + " times");
    }
    long errors = lines.stream().filter(line -> line.contains(" ERROR ")).count();
    // Camel itself reports each onCommit route that an outage catches in mid-run.
    episode.expect(
        errors <= episode.pace.slots(), "worker " + worker.pid() + " logged " + errors + " errors");
  }
}

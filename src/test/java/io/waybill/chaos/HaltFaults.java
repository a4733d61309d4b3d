package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.util.List;

/** What a worker cannot get over. It must exit and say why, and fail no job for it. */
final class HaltFaults {
  private HaltFaults() {}

  static void heapFull(Episode episode) throws Exception {
    haltBy(episode, Trick.FILL_HEAP, "ran out of memory");
  }

  static void threadDeath(Episode episode) throws Exception {
    haltBy(episode, Trick.END_BACKGROUND_THREAD, "has halted");
  }

  static void missingColumn(Episode episode) throws Exception {
    Rig rig = episode.rig;
    String rename = "ALTER TABLE " + rig.resultsTable() + " RENAME ";
    Fault held = episode.holdCalls();
    rig.database.execute(rename + "result TO mislaid");
    try (Fault missing = new Fault(() -> rig.database.execute(rename + "mislaid TO result"))) {
      held.close();
      awaitHalts(episode, Fleet.SIZE, "does not exist");
    }
    recover(episode);
  }

  /** Waits until the interrupted jobs have run again, as no others may. */
  static void recover(Episode episode) {
    episode.healed();
    episode.awaitFinished(Load.ids(episode.load.accepted()));
    WorkerFaults.awaitEveryWorker(episode);
    episode.mayRepeat(episode.observer.where("interruptions > 0")::contains);
    episode.expectAtMost("failures", 0);
  }

  private static void haltBy(Episode episode, Trick trick, String reason) throws Exception {
    episode.load.submit(List.of(episode.load.job(Queue.WRITING, 300).playing(trick, 1)));
    awaitHalts(episode, 1, reason);
    recover(episode);
  }

  private static void awaitHalts(Episode episode, int workers, String reason) {
    episode.workersMayCrash();
    Patience.until(workers + " workers to halt", () -> episode.crashes().size() >= workers);
    for (Child.Exit exit : episode.crashes()) {
      episode.expect(
          exit.code() == 1 && exit.err().contains(reason), "a worker ended with " + exit);
    }
  }
}

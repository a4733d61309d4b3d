package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Jobs whose own step is the fault. */
final class StepFaults {
  private static final int ALWAYS = Integer.MAX_VALUE;

  private StepFaults() {}

  static void poison(Episode episode) throws Exception {
    Job poison = episode.load.job(Queue.WRITING, 300).playing(Trick.HALT, ALWAYS);
    episode.workersMayCrash();
    episode.mayRepeat(id -> true);
    episode.mustEndDead(poison.id());
    episode.awaitFinished(episode.load.submit(List.of(poison)));
    episode.healed();
    History.Row row = episode.observer.rows().get(poison.id());
    episode.expect(String.valueOf(row.error()).contains("interrupted"), "it ended as " + row);
    WorkerFaults.awaitEveryWorker(episode);
  }

  /** Each trick is played by a job that gets over it, and by one that never does. */
  static void badSteps(Episode episode) throws Exception {
    var jobs = new ArrayList<Job>();
    for (Trick trick : List.of(Trick.HANG, Trick.IGNORE_INTERRUPTS, Trick.THROW_ERROR)) {
      Job hopeless = episode.load.job(Queue.TIMED, 0).playing(trick, ALWAYS);
      episode.mustEndDead(hopeless.id());
      jobs.add(hopeless);
      jobs.add(episode.load.job(Queue.TIMED, 0).playing(trick, 1));
    }
    List<String> ids = episode.load.submit(jobs);
    episode.mayRepeat(ids::contains);
    episode.awaitFinished(ids);
    episode.healed();
    Map<String, History.Row> rows = episode.observer.rows();
    for (Job job : jobs) {
      History.Row row = rows.get(job.id());
      episode.expect(row.attempts() == 2, job + " ended as " + row);
    }
    episode.load.submit(episode.load.jobs(Queue.TIMED, 20));
  }
}

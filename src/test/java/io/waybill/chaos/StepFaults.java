package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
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
    episode.awaitFinished(episode.load.submit(List.of(poison)));
    episode.healed();
    episode.expectDead(poison, "interrupted");
    WorkerFaults.awaitEveryWorker(episode);
  }

  /** Two jobs become suspects. Whichever runs first is put off for a day, and then the other. */
  static void suspectPostpones(Episode episode) throws Exception {
    List<Job> jobs =
        episode.load.jobs(Queue.PLAIN, 2).stream().map(job -> job.playing(Trick.HALT, 2)).toList();
    List<String> ids = Load.ids(jobs);
    episode.workersMayCrash();
    try (Fault later = episode.rig.service.postpone(ids)) {
      episode.load.submit(jobs);
      Patience.until(
          "both suspects to have their turn",
          () -> episode.observer.where("due_at > now() + interval '1 hour'").containsAll(ids));
    }
    // This spares the suite the day.
    episode.rig.command("cancel", Queue.PLAIN, ids.toArray(String[]::new));
    episode.rig.command("replay", Queue.PLAIN, ids.toArray(String[]::new));
    episode.mayRepeat(ids::contains);
    HaltFaults.recover(episode);
  }

  static void failureAfterTtl(Episode episode) throws Exception {
    Job job = episode.load.job(Queue.PLAIN, 6000).playing(Trick.THROW_ERROR, 1);
    try (Child submitter = episode.load.submitter(episode.rig.jar, List.of(job), "--ttl", "5s")) {
      submitter.awaitExit().orFail();
    }
    episode.load.accept(List.of(job));
    episode.mayRepeat(job.id()::equals);
    episode.awaitFinished(List.of(job.id()));
    episode.healed();
    episode.expectNone("id = ? AND attempts <> 2", job.id());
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

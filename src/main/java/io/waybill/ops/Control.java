package io.waybill.ops;

import io.waybill.dispatch.Submitter;
import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.UnknownJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Interventions;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ops.inspect.Causes;
import io.waybill.ops.submit.Dispatcher;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.Texts;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Replays and cancels jobs. A mistake in any of the ids changes none of the jobs. */
final class Control {
  private final Listings listings;
  private final Interventions interventions;
  private final Submitter submitter;
  private final Dispatcher dispatcher;

  Control(Ledger ledger, Submitter submitter, Dispatcher dispatcher) {
    this.submitter = submitter;
    this.listings = new Listings(ledger);
    this.interventions = new Interventions(ledger);
    this.dispatcher = dispatcher;
  }

  Changed replay(String queue, List<String> ids, String actor) {
    for (JobSummary job : existing(queue, ids)) {
      if (job.prunedAt() != null && job.state() != JobState.DONE) {
        throw new Conflict(
            "job '"
                + Texts.oneLine(job.id())
                + "' was pruned, so its payload is gone; submit it again under a new id");
      }
    }
    Map<String, Long> replayed = interventions.replay(queue, ids, actor);
    Map<String, JobState> unchanged = unchanged(queue, ids, replayed);
    return dispatch(queue, replayed.values().stream().mapToLong(seq -> seq), unchanged);
  }

  Changed replayDead(String queue, @Nullable String cause, String actor) {
    return dispatch(
        queue, changeDead(queue, cause, ids -> interventions.replay(queue, ids, actor)), Map.of());
  }

  Changed cancelDead(String queue, String cause, String actor) {
    LongStream cancelled =
        changeDead(queue, cause, ids -> interventions.cancelDead(queue, ids, actor));
    return new Changed(queue, cancelled.count(), Map.of(), null);
  }

  Changed cancel(String queue, List<String> ids, String actor) {
    List<String> distinct = existing(queue, ids).stream().map(JobSummary::id).toList();
    Map<String, Long> cancelled = interventions.cancel(queue, distinct, actor);
    return new Changed(queue, cancelled.size(), unchanged(queue, ids, cancelled), null);
  }

  /** In one pass by number, so that a job which dies again meanwhile is not replayed twice. */
  private LongStream changeDead(
      String queue, @Nullable String cause, Function<List<String>, Map<String, Long>> change) {
    LongStream.Builder changed = LongStream.builder();
    for (Long after = 0L; after != null; ) {
      Page<JobSummary> page = listings.page(queue, JobState.DEAD, after, Listings.MAX_PAGE);
      List<String> ids =
          page.items().stream()
              .filter(job -> cause == null || diedOf(job, cause))
              .map(JobSummary::id)
              .toList();
      change.apply(ids).values().forEach(changed::add);
      after = page.next();
    }
    return changed.build();
  }

  private static boolean diedOf(JobSummary job, String cause) {
    return job.error() != null && Causes.of(job.id(), job.error()).equals(cause);
  }

  private Changed dispatch(String queue, LongStream replayed, Map<String, JobState> unchanged) {
    long[] seqs = replayed.sorted().toArray();
    JobSet jobs = new JobSet(queue, Arrays.stream(seqs));
    return new Changed(
        queue,
        seqs.length,
        unchanged,
        dispatcher.report(jobs, submitter.dispatch(queue, seqs, Progress.NONE)));
  }

  private Map<String, JobState> unchanged(
      String queue, List<String> ids, Map<String, Long> changed) {
    Map<String, JobState> states = new LinkedHashMap<>();
    existing(queue, ids.stream().filter(id -> !changed.containsKey(id)).toList())
        .forEach(job -> states.put(job.id(), job.state()));
    return states;
  }

  private List<JobSummary> existing(String queue, List<String> ids) {
    Map<String, JobSummary> found =
        listings.byId(queue, ids.stream().filter(id -> Limits.idProblem(id) == null).toList());
    return ids.stream()
        .distinct()
        .map(id -> Optional.ofNullable(found.get(id)).orElseThrow(() -> new UnknownJob(queue, id)))
        .toList();
  }
}

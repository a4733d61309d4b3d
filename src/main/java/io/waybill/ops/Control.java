package io.waybill.ops;

import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.Texts;
import io.waybill.ledger.Interventions;
import io.waybill.ledger.JobSet;
import io.waybill.ledger.Ledger;
import io.waybill.ledger.Listings;
import io.waybill.ledger.Listings.JobSummary;
import io.waybill.ledger.Listings.Page;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Replays and cancels jobs. A mistake in any of the ids changes none of the jobs. */
final class Control {
  private final Listings listings;
  private final Interventions interventions;
  private final Dispatcher dispatcher;

  Control(Ledger ledger, Dispatcher dispatcher) {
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

  /** In one pass by number, so that a job which dies again meanwhile is not replayed twice. */
  Changed replayDead(String queue, String actor) {
    LongStream.Builder replayed = LongStream.builder();
    for (Long after = 0L; after != null; ) {
      Page<JobSummary> page = listings.page(queue, JobState.DEAD, after, Listings.MAX_PAGE);
      List<String> ids = page.items().stream().map(JobSummary::id).toList();
      interventions.replay(queue, ids, actor).values().forEach(replayed::add);
      after = page.next();
    }
    return dispatch(queue, replayed.build(), Map.of());
  }

  Changed cancel(String queue, List<String> ids, String actor) {
    List<String> distinct = existing(queue, ids).stream().map(JobSummary::id).toList();
    Map<String, Long> cancelled = interventions.cancel(queue, distinct, actor);
    return new Changed(queue, cancelled.size(), unchanged(queue, ids, cancelled), null);
  }

  private Changed dispatch(String queue, LongStream replayed, Map<String, JobState> unchanged) {
    long[] seqs = replayed.sorted().toArray();
    JobSet jobs = new JobSet(queue, Arrays.stream(seqs));
    return new Changed(
        queue, seqs.length, unchanged, dispatcher.dispatch(seqs, jobs, Progress.NONE));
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

package io.waybill.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.dispatch.Sent;
import io.waybill.dispatch.Submitter;
import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.UnknownJob;
import io.waybill.job.payload.JsonCopy;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.control.Cascades;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.Pruner;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.waits.Waits;
import io.waybill.ops.access.Reach;
import io.waybill.ops.causes.Deaths;
import io.waybill.ops.inspect.JobPoller;
import io.waybill.ops.submit.Dispatched;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What an operator can change. A mistake in any of the ids changes none of the jobs. */
public final class Control {
  /**
   * What a replay or a cancel did.
   *
   * @param unchanged the named jobs that it did not apply to, with their states
   * @param dispatched how far replayed jobs got; null for a cancel
   */
  public record Changed(
      String queue,
      long changed,
      Map<String, JobState> unchanged,
      @JsonUnwrapped @Nullable Dispatched dispatched) {}

  /** A queue after a pause or a resume. {@code changed} is false if it stood so already. */
  public record QueuePaused(String queue, boolean paused, boolean changed) {}

  /** {@code changed} is false if it was not paused. */
  public record ModelResumed(String model, boolean changed) {}

  private final Ledger ledger;
  private final Waits waits;
  private final Queues queues;
  private final Scopes scopes;
  private final Listings listings;
  private final Interventions interventions;
  private final Pruner pruner;
  private final Pauses pauses;
  private final Submitter submitter;
  private final JobPoller poller;

  Control(Ledger ledger, Scopes scopes, Submitter submitter, JobPoller poller) {
    this.ledger = ledger;
    this.scopes = scopes;
    this.waits = new Waits(ledger);
    this.queues = new Queues(ledger);
    this.listings = new Listings(ledger);
    this.interventions = new Interventions(ledger);
    this.pruner = new Pruner(ledger);
    this.pauses = new Pauses(ledger);
    this.submitter = submitter;
    this.poller = poller;
  }

  /**
   * Runs dead or cancelled jobs again, and if {@code fresh} without their checkpoints. Jobs in any
   * other state are left as they are.
   */
  public Changed replay(String queue, List<String> ids, boolean fresh, String actor) {
    for (JobSummary job : scopes.jobs(known(queue), ids)) {
      if (job.prunedAt() != null && job.state() != JobState.DONE) {
        throw new Conflict(
            "job '"
                + Texts.oneLine(job.id())
                + "' was pruned or erased, so its payload is gone; submit it again under a new id");
      }
    }
    Map<String, Long> replayed = interventions.replay(queue, ids, fresh, actor);
    Map<String, JobState> unchanged = unchanged(queue, ids, replayed);
    return dispatch(queue, replayed.values().stream().mapToLong(seq -> seq), unchanged);
  }

  /** Runs dead jobs again, unless they were pruned. */
  public Changed replayDead(Scope scope, Deaths chosen, boolean fresh, String actor) {
    return replayAll(scope, List.of(JobState.DEAD), chosen, fresh, actor);
  }

  /** Runs a group's dead and cancelled jobs again. */
  public Changed replayGroup(Scope group, boolean fresh, String actor) {
    return replayAll(group, List.of(JobState.DEAD, JobState.CANCELLED), any -> true, fresh, actor);
  }

  /** Gives up on dead jobs. */
  public Changed cancelDead(Scope scope, Deaths chosen, String actor) {
    LongStream cancelled =
        changeAll(
            scope,
            List.of(JobState.DEAD),
            chosen,
            ids -> interventions.cancelDead(scope.queue(), ids, actor));
    return new Changed(scope.queue(), cancelled.count(), Map.of(), null);
  }

  /** Cancels every unfinished job. The dead ones keep their errors. */
  public Changed cancelUnfinished(Scope scope, String actor) {
    return cancelUnfinished(scope, any -> true, actor);
  }

  public Changed cancelUnfinished(Scope scope, Predicate<JobSummary> chosen, String actor) {
    List<JobState> unfinished =
        Arrays.stream(JobState.values()).filter(state -> !state.isFinished()).toList();
    LongStream cancelled =
        changeAll(
            scope, unfinished, chosen, ids -> interventions.cancel(scope.queue(), ids, actor));
    return new Changed(scope.queue(), cancelled.count(), Map.of(), null);
  }

  /**
   * Sends a job a signal, whose value is JSON. The same signal again changes nothing. With a {@code
   * waitId}, it is sent only while the job is still at that wait.
   */
  public Signalled signal(
      Reach reach,
      String queue,
      String id,
      String name,
      byte[] json,
      @Nullable String waitId,
      String actor) {
    Limits.checkSignal(name);
    if (waitId != null && !waitId.matches("[\\d.]{1,40}")) {
      throw new BadInput("'" + waitId + "' is no wait's id; `waybill signals` gives it");
    }
    String job = "job '" + Texts.oneLine(id) + "'";
    if (Limits.idProblem(id) != null) {
      throw new UnknownJob(queue, id);
    }
    Waits.Answer answer = waits.signal(known(queue), id, name, signalValue(json), waitId, actor);
    return switch (answer.outcome()) {
      case SENT, KNOWN -> Signalled.of(queue, id, name, answer, reach);
      case UNKNOWN -> throw new UnknownJob(queue, id);
      case DIFFERS ->
          throw new Conflict(job + " already has the signal " + name + ", with another value");
      case MOVED ->
          throw new Conflict(
              job
                  + " is no longer at the wait that this answers, so nothing was sent; it is now "
                  + answer.state());
      case DONE, PRUNED ->
          throw new Conflict(
              job
                  + " takes no more signals: it is "
                  + answer.outcome().name().toLowerCase(Locale.ROOT));
      case FULL -> throw new Conflict(job + " takes no more signals: it has the limit of 1,000");
    };
  }

  /** Cancels jobs that are not done. A running attempt goes on, but commits nothing. */
  public Changed cancel(String queue, List<String> ids, String actor) {
    List<String> distinct = scopes.jobs(known(queue), ids).stream().map(JobSummary::id).toList();
    Map<String, Long> cancelled = interventions.cancel(queue, distinct, actor);
    return new Changed(queue, cancelled.size(), unchanged(queue, ids, cancelled), null);
  }

  /** Has every worker stop claiming the queue's jobs. */
  public QueuePaused pause(String queue, @Nullable String reason, String actor) {
    String why = reason == null || reason.isBlank() ? "by " + actor : reason + " (" + actor + ")";
    return new QueuePaused(queue, true, interventions.pause(known(queue), Texts.error(why)));
  }

  /** With {@code pausedAt}, only the pause that began then. A later one is someone else's. */
  public QueuePaused resume(String queue, @Nullable Instant pausedAt) {
    boolean changed = interventions.resume(known(queue), pausedAt);
    if (!changed && pausedAt != null && queues.named(queue).paused()) {
      throw new Conflict("queue " + queue + " has been paused anew since then, so it stays paused");
    }
    return new QueuePaused(queue, false, changed);
  }

  /**
   * Refuses a job that has been replayed, or has otherwise changed its ending, since someone saw it
   * finish at that time.
   */
  public void checkStillFinished(String queue, String id, Instant finishedAt) {
    JobSummary job = scopes.jobs(known(queue), List.of(id)).get(0);
    if (!finishedAt.equals(job.finishedAt())) {
      throw new Conflict(
          "job '%s' has changed since then, so nothing was done; it is now %s"
              .formatted(Texts.oneLine(id), job.state()));
    }
  }

  /**
   * Ends the pauses under a model's NAME or a service's origin that one of the chosen queues uses.
   */
  public ModelResumed resumeModel(String name, Predicate<String> chosen) {
    String plain = Texts.storable(name).replaceFirst("/$", "");
    if (pauses.queuesOf(plain).stream().noneMatch(chosen)) {
      throw new BadInput(
          "no model or service '"
              + name
              + "' has been called; `waybill status` names those that are paused");
    }
    Pauses.Resumed resumed = pauses.resume(plain);
    if (!resumed.changed() && resumed.remaining() != null) {
      throw new Conflict(
          "'" + Texts.oneLine(name) + "' is paused by its settings: " + resumed.remaining());
    }
    return new ModelResumed(name, resumed.changed());
  }

  /**
   * Empties the done and cancelled jobs of one queue, or of all, that finished {@code age} ago, and
   * counts them. Their ids and digests stay, so that a late duplicate is still known.
   */
  public long prune(@Nullable String queue, Duration age, boolean deadToo, Progress progress) {
    return pruner.prune(
        queue == null ? queues.all() : List.of(queues.named(queue)), age, deadToo, progress);
  }

  private String known(String queue) {
    return queues.named(queue).name();
  }

  private static String signalValue(byte[] json) {
    if (json.length > Limits.MAX_SIGNAL_BYTES) {
      throw new BadInput("the signal is larger than the limit of 1 MiB");
    }
    try {
      return json.length == 0 ? "true" : new String(JsonCopy.of(json), UTF_8);
    } catch (IOException | NumberFormatException e) {
      throw new BadInput(
          "the signal's value is not JSON: "
              + Json.problem(e)
              + "; true approves, false refuses, and text needs its quotes");
    }
  }

  /** In one transaction, or a group could end between two pages. */
  private Changed replayAll(
      Scope scope,
      List<JobState> states,
      Predicate<JobSummary> chosen,
      boolean fresh,
      String actor) {
    long[] replayed;
    try (Transaction transaction = ledger.begin()) {
      replayed =
          changeAll(
                  scope,
                  states,
                  chosen,
                  ids -> interventions.replay(scope.queue(), ids, fresh, actor))
              .toArray();
      transaction.commit();
    }
    new Cascades(ledger).complete(replayed, erased -> {});
    return dispatch(scope.queue(), Arrays.stream(replayed), Map.of());
  }

  /**
   * In one pass by number, so that a job which comes to those states again is not changed twice.
   */
  private LongStream changeAll(
      Scope scope,
      List<JobState> states,
      Predicate<JobSummary> chosen,
      Function<List<String>, Map<String, Long>> change) {
    LongStream.Builder changed = LongStream.builder();
    for (Long after = 0L; after != null; ) {
      Page<JobSummary> page =
          listings.page(scope, states, Listings.Order.OLDEST, after, Listings.MAX_PAGE);
      List<String> ids = page.items().stream().filter(chosen).map(JobSummary::id).toList();
      change.apply(ids).values().forEach(changed::add);
      after = page.next();
    }
    return changed.build();
  }

  private Changed dispatch(String queue, LongStream replayed, Map<String, JobState> unchanged) {
    long[] seqs = replayed.sorted().toArray();
    JobSet jobs = new JobSet(queue, Arrays.stream(seqs));
    Sent sent = submitter.dispatch(queue, seqs, Progress.NONE);
    return new Changed(
        queue,
        seqs.length,
        unchanged,
        Dispatched.await(jobs, sent, poller, interventions::wakeRelays));
  }

  private Map<String, JobState> unchanged(
      String queue, List<String> ids, Map<String, Long> changed) {
    Map<String, JobState> states = new LinkedHashMap<>();
    scopes
        .jobs(queue, ids.stream().filter(id -> !changed.containsKey(id)).toList())
        .forEach(job -> states.put(job.id(), job.state()));
    return states;
  }
}

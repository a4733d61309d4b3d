package io.waybill.ops;

import io.waybill.dispatch.Relay;
import io.waybill.dispatch.Submitter;
import io.waybill.job.Input;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.UnknownJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Interventions;
import io.waybill.ledger.jobs.Pruner;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Listings.Result;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ledger.reports.Searches;
import io.waybill.ops.access.Access;
import io.waybill.ops.inspect.Causes;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.ops.inspect.ModelOperations;
import io.waybill.ops.inspect.Overview;
import io.waybill.ops.inspect.Waiting;
import io.waybill.ops.inspect.Watch;
import io.waybill.ops.submit.Dispatcher;
import io.waybill.ops.submit.Submitted;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can ask and do, once, for every front. Safe for many threads.
 *
 * <p>A mistake, such as an unknown queue, is a {@link BadInput} and changes nothing. A database
 * that does not answer is a {@link ServerFailure}. A broker that does not is neither: the jobs are
 * stored, and {@link Dispatched} says so. An {@code actor} is a name for the job's timeline.
 */
public final class Operations {
  private static final int MOST_MATCHES = 50;

  private final Ledger ledger;
  private final Queues queues;
  private final QueueStats census;
  private final Listings listings;
  private final Interventions interventions;
  private final Submitter submitter;
  private final Dispatcher dispatcher;
  private final Control control;
  private final Searches searches;
  private final Access access;
  private final Overview overview;
  private final ModelOperations models;

  /** {@code relay} is asked only when there is something to publish. */
  public Operations(Ledger ledger, Supplier<Relay> relay) {
    this.ledger = ledger;
    queues = new Queues(ledger);
    census = new QueueStats(ledger);
    listings = new Listings(ledger);
    interventions = new Interventions(ledger);
    submitter = new Submitter(ledger, relay, Duration.ZERO);
    dispatcher = new Dispatcher(ledger);
    control = new Control(ledger, submitter, dispatcher);
    searches = new Searches(ledger);
    access = new Access(ledger);
    overview = new Overview(ledger);
    models = new ModelOperations(ledger);
  }

  /** The operations of a running worker, on its own connections. */
  public static Operations of(Node node) {
    return new Operations(node.ledger(), node::relay);
  }

  /**
   * The queue's format and other options. An unknown one is refused, with the known ones listed.
   */
  public Queues.Queue queue(String name) {
    return queues.named(name);
  }

  public ModelOperations models() {
    return models;
  }

  public Access access() {
    return access;
  }

  public Overview overview() {
    return overview;
  }

  public List<QueueStatus> status() {
    return census.queues();
  }

  /** Jobs in the order submitted. Start after 0, and go on after each page's {@code next}. */
  public Page<JobSummary> list(String queue, @Nullable JobState state, long after, int limit) {
    return listings.page(known(queue), state, after, pageSize(limit));
  }

  /** The same, latest first. */
  public Page<JobSummary> listNewest(
      String queue, @Nullable JobState state, long after, int limit) {
    return listings.newest(known(queue), state, after, pageSize(limit));
  }

  /** Up to 50 jobs of the chosen queues whose id starts with {@code prefix}. */
  public List<Searches.Match> search(String prefix, Predicate<String> chosen) {
    List<String> names = queues.all().stream().map(Queues.Queue::name).filter(chosen).toList();
    return Limits.idProblem(prefix) == null
        ? searches.byIdPrefix(prefix, names, MOST_MATCHES)
        : List.of();
  }

  /** Why the queue's dead jobs died. Like the {@link #overview}, it may be a little behind. */
  public Causes causes(String queue) {
    return overview.causes(known(queue));
  }

  /** One job with its timeline, or {@link UnknownJob}. */
  public JobDetail show(String queue, String id) {
    Queues.Queue known = queue(queue);
    Histories histories = new Histories(ledger);
    Histories.Job job =
        Optional.of(id)
            .filter(usable -> Limits.idProblem(usable) == null)
            .flatMap(usable -> histories.job(queue, usable))
            .orElseThrow(() -> new UnknownJob(queue, id));
    return JobDetail.of(known, job, histories.facts(queue, id), models.calls(queue, id));
  }

  /** About how many bytes {@link #show} would read. */
  public long size(String queue, String id) {
    return Limits.idProblem(id) == null ? new Histories(ledger).size(queue, id) : 0;
  }

  /** The results of done jobs in the order submitted, paged like {@link #list}. */
  public Page<Result> results(String queue, long after) {
    return listings.results(known(queue), after);
  }

  /**
   * Stores all of the jobs or none, then publishes those that are due. {@code inputs} is read on
   * other threads too, one at a time, and may throw {@link BadInput}.
   *
   * @throws Conflict if an id is used for other content
   */
  public Submitted submit(String queue, Iterator<Input> inputs, String actor, Progress progress) {
    return submit(queue, inputs, new Submitter.Named(actor), progress);
  }

  /** The same for a sender such as a token, which stores nothing once it is revoked. */
  public Submitted submit(
      String queue, Iterator<Input> inputs, Submitter.Sender sender, Progress progress) {
    Submitter.Many many = submitter.submit(known(queue), sender, inputs, progress);
    JobSet jobs = new JobSet(queue, many.seqs());
    String id = many.stored() + many.known() == 1 ? many.lastId() : null;
    return new Submitted(
        queue, many.stored(), many.known(), id, dispatcher.report(jobs, many.sent()), jobs);
  }

  /** One job, which shares its statements with the sender's others of the same moment. */
  public Submitter.One submit(Queues.Queue queue, Input input, Submitter.Sender sender) {
    return submitter.submit(queue.name(), sender, input);
  }

  /**
   * Waits until every one of the jobs is finished, and tells {@code watcher} of each look. A
   * database outage after the first look is an obstacle like any other.
   */
  public Tally await(JobSet jobs, Consumer<Waiting> watcher) {
    return new Watch(queues, census, models).await(jobs, watcher);
  }

  /** Runs dead or cancelled jobs again. Jobs in any other state are left as they are. */
  public Changed replay(String queue, List<String> ids, String actor) {
    return control.replay(known(queue), ids, actor);
  }

  /** Runs the dead jobs of one of the {@link #causes} again, or all that were not pruned. */
  public Changed replayDead(String queue, @Nullable String cause, String actor) {
    return control.replayDead(known(queue), cause, actor);
  }

  /** Gives up on the dead jobs of one of the {@link #causes}. */
  public Changed cancelDead(String queue, String cause, String actor) {
    return control.cancelDead(known(queue), cause, actor);
  }

  /** Cancels jobs that are not done. A running attempt goes on, but commits nothing. */
  public Changed cancel(String queue, List<String> ids, String actor) {
    return control.cancel(known(queue), ids, actor);
  }

  /** Has every worker stop claiming the queue's jobs. False if it was paused already. */
  public boolean pause(String queue, @Nullable String reason, String actor) {
    String why = reason == null || reason.isBlank() ? "by " + actor : reason + " (" + actor + ")";
    return interventions.pause(known(queue), Texts.error(why));
  }

  /** False if the queue was not paused. */
  public boolean resume(String queue) {
    return interventions.resume(known(queue));
  }

  /**
   * Empties the done and cancelled jobs of one queue, or of all, that finished {@code age} ago, and
   * counts them. Their ids and digests stay, so that a late duplicate is still known.
   */
  public long prune(@Nullable String queue, Duration age, boolean deadToo, Progress progress) {
    return new Pruner(ledger)
        .prune(queue == null ? queues.all() : List.of(queue(queue)), age, deadToo, progress);
  }

  private static int pageSize(int limit) {
    if (limit < 1 || limit > Listings.MAX_PAGE) {
      throw new BadInput("a page holds 1 to " + Listings.MAX_PAGE + " jobs");
    }
    return limit;
  }

  private String known(String queue) {
    return queue(queue).name();
  }
}

package io.waybill.ops;

import io.waybill.dispatch.Relay;
import io.waybill.dispatch.Submitter;
import io.waybill.job.UnknownJob;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.waits.Waits;
import io.waybill.ops.access.Access;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.GroupProgress;
import io.waybill.ops.inspect.Inspector;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.ops.inspect.JobPoller;
import io.waybill.ops.inspect.Obstacle;
import io.waybill.ops.inspect.Obstacles;
import io.waybill.ops.inspect.Overview;
import io.waybill.ops.submit.Dispatched;
import io.waybill.ops.submit.Submitted;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.trace.Tracing;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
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

  private final Queues queues;
  private final Scopes scopes;
  private final GroupProgress groups;
  private final Waits waits;
  private final QueueStats stats;
  private final Inspector inspector;
  private final CallReports calls;
  private final BatchReports batches;
  private final Obstacles obstacles;
  private final Interventions interventions;
  private final Submitter submitter;
  private final JobPoller poller;
  private final Control control;
  private final Spending spending;
  private final Erasure erasure;
  private final QueueDeletion queueDeletion;
  private final Access access;
  private final Overview overview;

  /** {@code relay} is asked only when there is something to publish. */
  public Operations(Ledger ledger, Supplier<Relay> relay) {
    this(ledger, relay, Tracing.ofProcess());
  }

  public Operations(Ledger ledger, Supplier<Relay> relay, Tracing tracing) {
    queues = new Queues(ledger);
    scopes = new Scopes(ledger);
    waits = new Waits(ledger);
    stats = new QueueStats(ledger);
    calls = new CallReports(ledger);
    batches = new BatchReports(ledger);
    obstacles = new Obstacles(ledger);
    inspector = new Inspector(ledger, obstacles);
    groups = new GroupProgress(ledger, obstacles);
    interventions = new Interventions(ledger);
    submitter = new Submitter(ledger, relay, tracing, Duration.ZERO);
    poller = new JobPoller(stats);
    control = new Control(ledger, scopes, submitter, poller);
    spending = new Spending(ledger);
    erasure = new Erasure(ledger, scopes);
    queueDeletion = new QueueDeletion(ledger);
    access = new Access(ledger);
    overview = new Overview(ledger, obstacles);
  }

  /** The operations of a running worker, on its own connections. */
  public static Operations of(Node node) {
    return new Operations(node.ledger(), node::relay, node.tracing());
  }

  /**
   * The queue's format and other options. An unknown one is refused, with the known ones listed.
   */
  public Queues.Queue queue(String name) {
    return queues.named(name);
  }

  /** The jobs of a queue, or of one of its groups. An unknown one is refused. */
  public Scope scope(String queue, @Nullable String group) {
    return scope(queue, group, null);
  }

  /** With a {@code tenant}, only its jobs. A group that holds anyone else's is then unknown. */
  public Scope scope(String queue, @Nullable String group, @Nullable String tenant) {
    return scopes.of(queue, group, tenant);
  }

  public Inspector jobs() {
    return inspector;
  }

  public GroupProgress groups() {
    return groups;
  }

  public Spending spending() {
    return spending;
  }

  public Control control() {
    return control;
  }

  public Erasure erasure() {
    return erasure;
  }

  public QueueDeletion queueDeletion() {
    return queueDeletion;
  }

  public JobPoller poller() {
    return poller;
  }

  public Access access() {
    return access;
  }

  public Overview overview() {
    return overview;
  }

  public List<QueueStatus> status() {
    return stats.queues();
  }

  /** What holds up the jobs of any queue, but for paused models. */
  public List<Obstacle> obstacles(List<QueueStatus> status) {
    return obstacles.ofAll(status);
  }

  public List<BatchReports.Batch> batches() {
    return batches.all();
  }

  public List<PausedModel> pausedModels() {
    return calls.paused();
  }

  /** One job with its timeline, or {@link UnknownJob}. */
  public JobDetail show(String queue, String id) {
    return inspector.show(queue, id, Reach.ALL, /* content= */ true);
  }

  /** Where one job stands, or {@link UnknownJob}. */
  public JobSummary summary(String queue, String id) {
    return scopes.jobs(queue, List.of(id)).get(0);
  }

  /**
   * Stores all of the jobs or none, then publishes those that are due. {@code inputs} is read on
   * other threads too, one at a time, and may throw {@link BadInput}.
   *
   * @throws Conflict if an id is used for other content
   */
  public Submitted submit(String queue, Iterator<Input> inputs, String actor, Progress progress) {
    return submit(queue, Membership.NONE, inputs, actor, progress);
  }

  /** The same for jobs that were all made with {@code membership}. */
  public Submitted submit(
      String queue,
      Membership membership,
      Iterator<Input> inputs,
      String actor,
      Progress progress) {
    return submit(queue, membership, inputs, new Submitter.Named(actor), progress);
  }

  /** The same for a sender such as a token, which stores nothing once it is revoked. */
  public Submitted submit(
      String queue,
      Membership membership,
      Iterator<Input> inputs,
      Submitter.Sender sender,
      Progress progress) {
    Optional.ofNullable(membership.then()).ifPresent(this::known);
    Submitter.Many many = submitter.submit(known(queue), sender, inputs, progress);
    if (many.lastId() == null) {
      submitter.open(queue, sender, membership);
    }
    // The group may have no unfinished job, and there may be no worker to see that.
    if (membership.then() != null && waits.end().due() > 0) {
      interventions.wakeRelays();
    }
    JobSet jobs = new JobSet(queue, many.seqs());
    String id = many.stored() + many.known() == 1 ? many.lastId() : null;
    Dispatched dispatched = Dispatched.await(jobs, many.sent(), poller, interventions::wakeRelays);
    return new Submitted(queue, many.stored(), many.known(), id, dispatched, jobs);
  }

  /** One job, which shares its statements with the sender's others of the same moment. */
  public Submitter.One submit(Queues.Queue queue, Input input, Submitter.Sender sender) {
    Optional.ofNullable(input.job().membership().then()).ifPresent(this::known);
    return submitter.submit(queue.name(), sender, input);
  }

  /**
   * Waits until every one of the jobs is finished, and tells {@code watcher} of each look and of
   * any {@link Obstacles}. A database outage after the first look is an obstacle like any other.
   */
  public Tally await(JobSet jobs, BiConsumer<Tally, @Nullable String> watcher) {
    Tally tally = poller.now(jobs);
    while (tally.unfinished() > 0) {
      try {
        watcher.accept(tally, obstacles.of(jobs));
        tally = poller.next(jobs);
      } catch (ServerFailure e) {
        if (!e.isOutage()) {
          throw e;
        }
        watcher.accept(tally, e.getMessage());
        Blocking.sleep(Duration.ofSeconds(1));
      }
    }
    return tally;
  }

  private String known(String queue) {
    return queue(queue).name();
  }
}

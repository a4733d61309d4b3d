package io.waybill.ops.inspect;

import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.UnknownJob;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Histories.StepPart;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.OpenWaits;
import io.waybill.ledger.reports.Relations;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.reports.Tenants;
import io.waybill.ops.access.OtherQueues;
import io.waybill.ops.access.Reach;
import io.waybill.ops.causes.Deaths;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads jobs, as someone may see them. An unknown queue is refused, and an unknown job is {@link
 * UnknownJob}.
 */
public final class Inspector {
  private static final int MOST_MATCHES = 50;

  /** The jobs whose ids, and the tenants whose names, start with some text. */
  public record Found(List<Listings.Match> items, List<String> tenants) {}

  private final Queues queues;
  private final Listings listings;
  private final Histories histories;
  private final OpenWaits waits;
  private final Tenants tenants;
  private final CallReports calls;
  private final Obstacles obstacles;

  public Inspector(Ledger ledger, Obstacles obstacles) {
    this.obstacles = obstacles;
    queues = new Queues(ledger);
    listings = new Listings(ledger);
    histories = new Histories(ledger);
    waits = new OpenWaits(ledger);
    tenants = new Tenants(ledger);
    calls = new CallReports(ledger);
  }

  /** A page of jobs. Start after 0, and go on after each page's {@code next}. */
  public Page<JobSummary> list(
      Reach reach, Scope scope, @Nullable JobState state, Order order, long after, int limit) {
    return shown(reach, listings.page(scope, states(state), order, after, pageSize(limit)));
  }

  /** The same for some of the dead jobs. */
  public Page<JobSummary> listDead(
      Reach reach, Scope scope, Deaths chosen, Order order, long after, int limit) {
    return shown(reach, chosen.page(listings, scope, order, after, pageSize(limit)));
  }

  /**
   * The same for the latest children of {@code parent}, which is {@code QUEUE/ID}, oldest first.
   */
  public Page<JobSummary> listChildren(
      Reach reach, Scope scope, String parent, @Nullable JobState state, long after, int limit) {
    String[] key = parent.split("/", 2);
    if (key.length < 2 || scope.group() != 0) {
      throw new BadInput("name a parent as QUEUE/ID, and with no group");
    }
    checkVisible(reach, key[0], key[1]);
    return shown(
        reach, listings.children(scope, key[0], key[1], states(state), after, pageSize(limit)));
  }

  /** Throws for a job that is out of reach just what it throws for none: {@link UnknownJob}. */
  public void checkVisible(Reach reach, String queue, String id) {
    if (!reach.queues().test(queue)
        || !listings.exists(Limits.checkQueue(queue), usable(queue, id), reach.tenant())) {
      throw new UnknownJob(queue, id);
    }
  }

  /** The signals that up to {@code limit} parked jobs wait for, in the order submitted. */
  public Page<OpenWait> awaitedSignals(Reach reach, long after, int limit) {
    Page<OpenWaits.Open> page =
        waits.page(
            queues.names(reach.queues()),
            reach.tenant(),
            after,
            pageSize(limit),
            OpenWait.room(reach, /* ofAnySize= */ false));
    return new Page<>(OpenWait.of(page.items(), reach), page.next());
  }

  public Found search(String prefix, Reach reach) {
    if (Limits.idProblem(prefix) != null) {
      return new Found(List.of(), List.of());
    }
    List<String> seen = queues.names(reach.queues());
    String own = reach.tenant();
    return new Found(
        listings.byIdPrefix(prefix, seen, own, MOST_MATCHES).stream()
            .map(match -> new Listings.Match(match.queue(), OtherQueues.hide(reach, match.job())))
            .toList(),
        own == null
            ? tenants.byPrefix(prefix, seen)
            : own.startsWith(prefix) ? List.of(own) : List.of());
  }

  /**
   * One job. Its {@code content} is its payload and result, and all that its waits are about,
   * however large.
   */
  public JobDetail show(String queue, String id, Reach reach, boolean content) {
    Queues.Queue known = queues.named(queue);
    Histories.Job job =
        histories
            .job(queue, usable(queue, id), content)
            .orElseThrow(() -> new UnknownJob(queue, id));
    Relations relations = histories.relations(queue, id);
    byte[] bytes = job.payload();
    ShownPayload payload = bytes == null ? null : ShownPayload.of(known.format(), bytes);
    List<Histories.Fact> facts =
        histories.facts(queue, id).stream()
            .map(
                fact ->
                    fact.withWords(
                        OtherQueues.hide(reach, fact.actor()),
                        OtherQueues.hide(reach, fact.detail())))
            .toList();
    return new JobDetail(
        queue,
        OtherQueues.hide(reach, job.summary()),
        job.failures(),
        job.interruptions(),
        job.expiresAt(),
        job.headers(),
        payload == null ? null : payload.json(),
        payload == null ? null : payload.encoding(),
        job.result(),
        Timeline.of(job, facts),
        calls.of(queue, id),
        histories.checkpoints(queue, id),
        job.summary().prunedAt() == null
            ? Steps.of(histories, queue, id, reach)
            : new Steps(List.of(), 0),
        job.summary().state().isFinished()
            ? List.of()
            : OpenWait.of(waits.of(queue, id, OpenWait.room(reach, content)), reach),
        relations.seenIn(reach.queues()),
        obstacles.of(queue, job.summary(), relations, reach));
  }

  /** About how many bytes {@link #show} would read. */
  public long size(String queue, String id) {
    return histories.size(queue, usable(queue, id));
  }

  /**
   * The step with that call id, or the latest with that name. For a reader who {@link
   * Reach#seesSteps}.
   */
  public StepContent step(String queue, String id, String step, Reach reach) {
    return StepContent.of(stepParts(queue, id, step, reach, /* content= */ true));
  }

  /** About how many bytes {@link #step} would read. */
  public long stepSize(String queue, String id, String step, Reach reach) {
    return stepParts(queue, id, step, reach, /* content= */ false).stream()
        .mapToLong(StepPart::bytes)
        .sum();
  }

  /** A page of results, in the order submitted. Start after 0, and go on until there is no next. */
  public ResultLines results(Reach reach, Scope scope, ResultLines.Form form, long after) {
    return ResultLines.of(
        listings
            .results(scope, form.states(), after)
            .map(job -> job.withError(OtherQueues.hide(reach, job.error()))),
        form);
  }

  static int pageSize(int limit) {
    if (limit < 1 || limit > Listings.MAX_PAGE) {
      throw new BadInput("a page holds 1 to " + Listings.MAX_PAGE + " jobs");
    }
    return limit;
  }

  private List<StepPart> stepParts(
      String queue, String id, String step, Reach reach, boolean content) {
    checkVisible(reach, queues.named(queue).name(), id);
    List<StepPart> parts =
        histories.stepParts(queue, id, Texts.storable(step), content).stream()
            .filter(
                part ->
                    reach.seesSteps()
                        && (part.childrenQueue() == null
                            || reach.queues().test(part.childrenQueue())))
            .toList();
    if (parts.isEmpty()) {
      throw new UnknownStep(id, step);
    }
    return parts;
  }

  private static String usable(String queue, String id) {
    if (Limits.idProblem(id) != null) {
      throw new UnknownJob(queue, id);
    }
    return id;
  }

  private static List<JobState> states(@Nullable JobState state) {
    return state == null ? List.of(JobState.values()) : List.of(state);
  }

  private static Page<JobSummary> shown(Reach reach, Page<JobSummary> page) {
    return page.map(job -> OtherQueues.hide(reach, job));
  }
}

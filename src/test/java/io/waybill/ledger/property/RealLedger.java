package io.waybill.ledger.property;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.Claim;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable;
import io.waybill.job.delivery.Accept;
import io.waybill.job.delivery.DeliveryTable;
import io.waybill.job.delivery.DeliveryTable.Action;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.Refused;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.claim.Dispositions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.QueueLedger.Answer;
import io.waybill.ledger.claim.Receipts;
import io.waybill.ledger.claim.StoredQueue;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.dispatch.Dispatches;
import io.waybill.ledger.dispatch.Dispatches.Dispatch;
import io.waybill.ledger.property.Step.Option;
import io.waybill.ledger.property.Step.Spelling;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.Eraser;
import io.waybill.ledger.removal.Pruner;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.submit.Submissions;
import io.waybill.ledger.submit.Submissions.Novelty;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.Waits;
import io.waybill.ledger.workers.Lapses;
import io.waybill.ledger.workers.Presence;
import io.waybill.runtime.Progress;
import io.waybill.support.ClockedPostgres;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Takes steps through the product's classes, in the place of a worker, a relay and an operator. */
final class RealLedger {
  static final String QUEUE = "q";
  private static final String NOTICES = "notices";
  private static final String ACTOR = "test";
  static final long WORKER = 1;
  static final int ROOM = 1000;
  static final Duration DELAY = Duration.ofMinutes(Step.DELAY);

  /** Longer than a worker rests between two looks at a key that may fire at any moment. */
  private static final Duration MOMENT = Duration.ofSeconds(3);

  private static final Sql DONE = Sql.of(Dispositions.class, "done");
  private static final Sql FAIL = Sql.of(Dispositions.class, "fail");
  private static final Sql PARK = Sql.of(Waits.class, "park");

  /** The route has each step at which a job has parked. */
  private final Set<StepTable.Step> route = new LinkedHashSet<>();

  final StoredQueue queue;
  final RealCalls calls;
  final RealBatches batches;
  final RealFunctions functions;
  private final ClockedPostgres clock;
  private final Ledger ledger;
  private final Tables tables;
  private final Presence presence;
  private final Lapses lapses;
  private final Dispatches dispatches;
  private final Map<Integer, RealAttempt> attempts = new HashMap<>();
  private final Map<String, Tables.Job> byName = new HashMap<>();
  private final Map<Long, String> names = new HashMap<>();

  /** Starts from an empty ledger. The lapse of {@code presence} must be under an hour. */
  RealLedger(ClockedPostgres clock, Ledger ledger, Tables tables, Presence presence) {
    this.clock = clock;
    this.ledger = ledger;
    this.tables = tables;
    this.presence = presence;
    queue = new StoredQueue(ledger, QUEUE, WORKER, new Receipts(ledger), any -> Format.JSON);
    lapses = new Lapses(ledger, WORKER, presence.lapse());
    dispatches = new Dispatches(ledger);
    calls = new RealCalls(this, ledger);
    batches = new RealBatches(ledger, clock);
    functions = new RealFunctions(this, clock);
    clock.goToMidnight(Duration.ofMinutes(Model.START));
    tables.clear();
    new Queues(ledger).register(QUEUE, Format.JSON, true, null);
    new Queues(ledger).register(NOTICES, Format.JSON, true, null);
    beat();
  }

  void share(Step.Share sharing) {
    ledger.run(
        Sql.of(Queues.class, "share-queue"),
        new Parameters()
            .with("queue", QUEUE)
            .with("after", 0L)
            .with("cap", sharing.cap())
            .with("ordered", sharing.ordered()));
  }

  static Presence presence(Ledger ledger) {
    return new Presence(ledger, WORKER, "worker", DELAY);
  }

  Novelty submit(Step.Submit submit) {
    List<Option> options = submit.options();
    NewJob job =
        new NewJob(
                submit.id(),
                json(submit.job(), submit.spelling()).getBytes(UTF_8),
                "{\"from\": \"" + Seen.mark(submit.job()) + "\"}",
                options.contains(Option.LATER) ? new Due(Instant.EPOCH, DELAY) : null,
                options.contains(Option.EXPIRES) ? Duration.ofMinutes(Step.TTL) : null)
            .tied(
                Membership.of(
                    submit.group(),
                    submit.group() != null && options.contains(Option.THEN) ? NOTICES : null,
                    submit.tenant(),
                    options.contains(Option.HIGH) ? Priority.HIGH : Priority.NORMAL));
    try (Transaction transaction = ledger.beginOwn()) {
      Novelty novelty =
          new Submissions(ledger)
              .storeOnly(transaction, QUEUE, List.of(job), ACTOR, Submissions.Start.PENDING)
              .get(0)
              .novelty();
      if (novelty == Novelty.NEW || novelty == Novelty.KNOWN) {
        transaction.commit();
      }
      return novelty;
    }
  }

  void arm(String group) {
    new Submissions(ledger).open(QUEUE, Membership.of(group, NOTICES, null, Priority.NORMAL));
  }

  /** Does only the work that the ledger says is due, so that work which it forgets is missed. */
  List<String> relay(boolean confirmed) {
    if (lapses.signs().suspects()) {
      lapses.letOutSuspect();
    }
    List<String> published = new ArrayList<>();
    for (int round = 0; round < 50; round++) {
      Optional<Dispatches.Due> due =
          dispatches.nextDue().stream()
              .filter(each -> each.in().toMillis() <= 0)
              .min(Comparator.comparing(Dispatches.Due::work));
      List<Dispatch> leased = due.map(this::lease).orElse(List.of());
      if (confirmed && !leased.isEmpty()) {
        confirm(leased);
      }
      leased.forEach(dispatch -> published.add(names.get(dispatch.seq())));
      if (due.isEmpty() || (due.get().work() == Dispatches.Work.TURNS && leased.isEmpty())) {
        return published;
      }
    }
    throw new AssertionError("the relay is told of work for ever");
  }

  private List<Dispatch> lease(Dispatches.Due due) {
    Dispatches.Lease lease = due.lease(false);
    return Dispatches.leased(ledger.run(lease.sql(), lease.parameters()));
  }

  private void confirm(List<Dispatch> leased) {
    List<Dispatches.Published> confirmed =
        leased.stream()
            .map(each -> new Dispatches.Published(each, "c", 1, new PublishOutcome.Confirmed()))
            .toList();
    ledger.run(Dispatches.OUTCOMES, Dispatches.outcomes(QUEUE, confirmed));
  }

  Action deliver(String job, Spelling spelling, int attempt) {
    String id = byName.get(job).id();
    Envelope message = new Envelope(id, json(job, spelling).getBytes(UTF_8), 0, null);
    Answer answer = queue.claim(new QueueLedger.Request(id, message, attempt, "c", attempt)).join();
    if (answer instanceof Answer.Granted granted) {
      attempts.put(attempt, new RealAttempt(attempt, job, granted.claim()));
      return Action.CLAIM;
    }
    Action action = DeliveryTable.decide(((Answer.Found) answer).known(), Accept.LEDGER);
    assertThat(action).as("after a claim that was refused").isNotEqualTo(Action.CLAIM);
    if (action == Action.EXPIRE) {
      queue.turnAway(id, "expired").join();
    }
    return action;
  }

  RealAttempt attempt(int number) {
    return attempts.get(number);
  }

  String start(int attempt) {
    Claim.Waited waited = attempt(attempt).waited;
    return attempt(attempt).failures
        + " failures, "
        + (waited == null ? "" : Seen.waited(waited.time().toHours(), waited.refusals()))
        + goOn(attempt);
  }

  /** Decides as {@code WaitingSteps} does. */
  private String goOn(int attempt) {
    Claim claim = attempt(attempt).claim;
    if (!claim.resumes()) {
      return "from the top";
    }
    var steps =
        new ParkingLedger.Steps(
            List.copyOf(route),
            route.stream()
                .map(StepTable.Step::name)
                .filter(name -> name.startsWith("lenient"))
                .collect(Collectors.toSet()));
    ParkingLedger.Waking waking = queue.parking().wake(claim, steps, ROOM).join().orElseThrow();
    if (waking.decision().outcome() == WaitTable.Outcome.NOT_OVER) {
      park(attempt, null);
      return "waits again";
    } else if (waking.step() instanceof StepTable.Found found
        && found.step().equals(RealFunctions.STEP)) {
      return "at its step with " + new String(waking.state(), UTF_8);
    }
    List<ParkingLedger.Child> children = queue.parking().children(claim, 0, waking.children());
    if (waking.decision().fails()) {
      String why = "its signal did not come";
      if (waking.notDone() != null) {
        ParkingLedger.Child child = children.get(waking.notDone().first());
        why = "its child '%s' in q is %s: %s".formatted(child.id(), child.state(), child.error());
      }
      fail(attempt, new Refused(why), Duration.ZERO);
      return "dies of its wait";
    }
    String signal =
        waking.decision().outcome() == WaitTable.Outcome.TIMED_OUT ? null : waking.signal();
    return "after %s with %s and %s"
        .formatted(
            new String(waking.state(), UTF_8),
            spellingOf(attempt(attempt).job, signal),
            children.stream().map(child -> child.state() + " " + child.result()).toList());
  }

  String call(int attempt, String request) {
    Claim claim = attempt(attempt).claim;
    UUID callId = attempt(attempt).idOf(request);
    Optional<CheckpointLedger.Found> found = reuse(attempt(attempt), callId);
    if (found.isPresent()) {
      return "reused " + new String(found.get().value().bytes(), UTF_8);
    }
    attempt(attempt).saved = true;
    var reply = new CheckpointLedger.Value(attempt(attempt).output(), true);
    var checkpoint = new CheckpointLedger.Checkpoint(claim, callId, request, reply, null);
    return queue.checkpoints().save(checkpoint).join() == CheckpointLedger.Saved.LATE
        ? "bought late"
        : "bought";
  }

  Optional<CheckpointLedger.Found> reuse(RealAttempt attempt, UUID callId) {
    return attempt.claim.rerun()
        ? queue.checkpoints().reuse(attempt.claim, callId, ROOM).join()
        : Optional.empty();
  }

  boolean succeed(int attempt) {
    var done =
        new QueueLedger.Done(
            attempt(attempt).claim, attempt(attempt).output(), attempt(attempt).saved);
    QueueLedger.Commit commit = queue.results(all -> ledger.run(DONE, all)).apply(done).join();
    return ended(attempt, commit instanceof QueueLedger.Commit.Held);
  }

  void fail(int attempt, Step.Failure how) {
    String error = Seen.mark(attempt(attempt).job);
    switch (how) {
      case ERROR -> fail(attempt, new IllegalStateException(error), Duration.ZERO);
      case ERROR_WITH_BACKOFF -> fail(attempt, new IllegalStateException(error), DELAY);
      case PERMANENT -> fail(attempt, new PermanentFailure(error), Duration.ZERO);
      case RETRY_LATER -> fail(attempt, new RetryLater(DELAY, error), Duration.ZERO);
      case ORDERLY_STOP -> {
        new Dispositions(ledger, WORKER).release(List.of(attempt(attempt).claim));
        ended(attempt, false);
      }
    }
  }

  void fail(int attempt, Exception thrown, Duration backoff) {
    Claim claim = attempt(attempt).claim;
    RetryPolicy policy = new RetryPolicy(Step.MAX_ATTEMPTS, backoff, backoff);
    var failed =
        new QueueLedger.Failed(claim, policy.judge(thrown, attempt(attempt).failures, 0), null);
    ended(attempt, queue.failures(all -> ledger.run(FAIL, all)).apply(failed).join());
  }

  boolean park(Step.Park step) {
    String name = step.kind() == Wait.Kind.CHILDREN ? QUEUE : step.signal();
    var wait = new Wait(step.kind(), name, step.hasTime() ? DELAY : null);
    String address =
        switch (step.kind()) {
          case SIGNAL -> "waybill-await:" + name;
          case CHILDREN -> "waybill-map:" + name;
          default -> "waybill-sleep:30m";
        };
    var at = new StepTable.Step((step.lenient() ? "lenient " : "strict ") + address, address);
    RealAttempt attempt = attempt(step.attempt());
    return park(attempt, at, wait, payloadsOfChildren(attempt.job, step.children()), null);
  }

  boolean park(
      RealAttempt attempt,
      StepTable.Step at,
      Wait wait,
      List<byte[]> children,
      ParkingLedger.@Nullable Open open) {
    route.add(at);
    StepTable.Stop stop = StepTable.stopAt(at, wait, List.copyOf(route));
    return park(
        attempt.number,
        new ParkingLedger.Place(stop, wait, attempt.output(), children, null, open));
  }

  List<byte[]> payloadsOfChildren(String job, int count) {
    long earlier = names.values().stream().filter(name -> name.matches(job + "\\.\\d+")).count();
    return LongStream.range(earlier, earlier + count)
        .mapToObj(n -> json(job + "." + n, Spelling.USUAL).getBytes(UTF_8))
        .toList();
  }

  private boolean park(int attempt, ParkingLedger.@Nullable Place place) {
    var parked = new ParkingLedger.Parked(attempt(attempt).claim, place, attempt(attempt).saved);
    return ended(
        attempt, queue.parking().parkings(all -> ledger.run(PARK, all)).apply(parked).join());
  }

  private boolean ended(int attempt, boolean held) {
    Claim claim = attempts.remove(attempt).claim;
    if (!held) {
      queue.letGo(claim).join();
    }
    return held;
  }

  /** Gives the jobs that then have no wait. */
  List<String> endWaits() {
    clock.pass(MOMENT);
    new Waits(ledger).end();
    return tables.jobs().stream()
        .map(Tables.Job::seen)
        .filter(job -> job.waitsFor() == null)
        .map(Seen.Job::name)
        .toList();
  }

  List<String> takeNotices() {
    return tables.takePayloads(NOTICES);
  }

  void passAnHour(List<Integer> freezing) {
    freezing.stream().filter(attempts::containsKey).forEach(each -> attempt(each).frozen = true);
    clock.pass(Duration.ofHours(1));
    beat();
    tables.makeWorkerSteady();
    lapses.endClaims();
    dispatches.endLeases();
  }

  private void beat() {
    presence.beat(
        attempts.values().stream()
            .filter(each -> !each.frozen)
            .map(each -> each.claim.token())
            .toList(),
        List.of(new Presence.QueueReport(QUEUE, ROOM, 0, "", List.copyOf(route))),
        "");
  }

  Waits.Signalled signal(String job, String name, Spelling value) {
    return new Waits(ledger)
        .signal(QUEUE, byName.get(job).id(), name, json(job, value), null, ACTOR)
        .outcome();
  }

  List<String> cancel(List<String> jobs) {
    return names(new Interventions(ledger).cancel(QUEUE, ids(jobs), ACTOR));
  }

  List<String> replay(List<String> jobs, boolean fresh) {
    return names(new Interventions(ledger).replay(QUEUE, ids(jobs), fresh, ACTOR));
  }

  /** Until nothing is left, since a child may have to wait for the run after its parent's. */
  long prune(boolean deadToo) {
    long pruned =
        new Pruner(ledger)
            .prune(List.of(new Queues(ledger).named(QUEUE)), Duration.ZERO, deadToo, Progress.NONE);
    return pruned == 0 ? 0 : pruned + prune(deadToo);
  }

  long erase(Step.Selection by, String name) {
    Eraser eraser = new Eraser(ledger, ACTOR, Progress.NONE);
    return switch (by) {
      case JOB -> eraser.jobs(List.of(byName.get(name).seq()));
      case GROUP -> eraser.group(new Groups(ledger).scope(QUEUE, name, null).orElseThrow().group());
      case TENANT -> eraser.tenant(name);
    };
  }

  void foldCounts() {
    new QueueStats(ledger).foldCounts();
  }

  /** Also learns the names of new jobs. */
  List<Seen.Job> jobs() {
    List<Tables.Job> jobs = tables.jobs();
    for (Tables.Job job : jobs) {
      byName.put(job.seen().name(), job);
      names.put(job.seq(), job.seen().name());
    }
    return jobs.stream().map(Tables.Job::seen).toList();
  }

  /** By state, for the queue, each tenant and each group. */
  Map<String, Map<JobState, Long>> counts() {
    QueueStats stats = new QueueStats(ledger);
    var queues = stats.queues().stream().filter(each -> each.queue().equals(QUEUE)).toList();
    Map<String, Map<JobState, Long>> counts = new TreeMap<>(Map.of("queue", queues.get(0).jobs()));
    Model.TENANTS.forEach(name -> counts.put(name, stats.ofTenant(name, queues).get(0).jobs()));
    groups().forEach(group -> counts.put(group.name(), group.jobs()));
    return counts;
  }

  List<String> armed() {
    return groups().stream().filter(Groups.Group::armed).map(Groups.Group::name).sorted().toList();
  }

  private List<Groups.Group> groups() {
    return new Groups(ledger).page(List.of(QUEUE), null, 0, ROOM).items();
  }

  private List<String> ids(List<String> jobs) {
    return jobs.stream().map(job -> byName.get(job).id()).toList();
  }

  private List<String> names(Map<String, Long> changed) {
    return changed.values().stream().map(names::get).toList();
  }

  String nameOf(String id) {
    return byName.values().stream()
        .filter(job -> job.id().equals(id))
        .findAny()
        .orElseThrow()
        .seen()
        .name();
  }

  static @Nullable Spelling spellingOf(String job, @Nullable String signal) {
    return Arrays.stream(Spelling.values())
        .filter(each -> json(job, each).equals(signal))
        .findAny()
        .orElse(null);
  }

  private static String json(String job, Spelling spelling) {
    return switch (spelling) {
      case USUAL -> "{\"of\":\"%s\",\"n\":1}".formatted(Seen.mark(job));
      case SPACED -> "{ \"n\": 1, \"of\": \"%s\" }".formatted(Seen.mark(job));
      case OTHER_VALUE -> "{\"of\":\"%s\",\"n\":2}".formatted(Seen.mark(job));
    };
  }
}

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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes steps through the product's classes, in the place of a worker, a relay and an operator. */
final class RealLedger {
  private static final String QUEUE = "q";
  private static final String NOTICES = "notices";
  private static final String ACTOR = "test";
  private static final long WORKER = 1;
  private static final int ROOM = 1000;
  private static final Duration DELAY = Duration.ofMinutes(Step.DELAY);
  private static final Sql DONE = Sql.of(Dispositions.class, "done");
  private static final Sql FAIL = Sql.of(Dispositions.class, "fail");
  private static final Sql PARK = Sql.of(Waits.class, "park");

  /** The route has each step at which a job has parked. */
  private final Set<StepTable.Step> route = new LinkedHashSet<>();

  private final Ledger ledger;
  private final Tables tables;
  private final Presence presence;
  private final StoredQueue queue;
  private final Lapses lapses;
  private final Dispatches dispatches;
  private final Map<Integer, Claim> claims = new HashMap<>();
  private final Set<Integer> saved = new HashSet<>();
  private final Set<Integer> frozen = new HashSet<>();
  private final Map<String, Tables.Job> byName = new HashMap<>();
  private final Map<Long, String> names = new HashMap<>();

  /** Starts from an empty ledger. The lapse of {@code presence} must be under an hour. */
  RealLedger(Ledger ledger, Tables tables, Presence presence) {
    this.ledger = ledger;
    this.tables = tables;
    this.presence = presence;
    queue = new StoredQueue(ledger, QUEUE, WORKER, new Receipts(ledger), any -> Format.JSON);
    lapses = new Lapses(ledger, WORKER, presence.lapse());
    dispatches = new Dispatches(ledger);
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
      claims.put(attempt, granted.claim());
      return Action.CLAIM;
    }
    Action action = DeliveryTable.decide(((Answer.Found) answer).known(), Accept.LEDGER);
    assertThat(action).as("after a claim that was refused").isNotEqualTo(Action.CLAIM);
    if (action == Action.EXPIRE) {
      queue.turnAway(id, "expired").join();
    }
    return action;
  }

  /** Decides as {@code WaitingSteps} does. */
  String start(int attempt) {
    Claim claim = claims.get(attempt);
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
            Arrays.stream(Spelling.values())
                .filter(each -> json(nameOf(attempt), each).equals(signal))
                .findAny()
                .orElse(null),
            children.stream().map(child -> child.state() + " " + child.result()).toList());
  }

  String call(int attempt, String request) {
    Claim claim = claims.get(attempt);
    UUID callId = UUID.nameUUIDFromBytes((claim.stage() + request).getBytes(UTF_8));
    Optional<CheckpointLedger.Found> found =
        claim.rerun() ? queue.checkpoints().reuse(claim, callId, ROOM).join() : Optional.empty();
    if (found.isPresent()) {
      return "reused " + new String(found.get().value().bytes(), UTF_8);
    }
    saved.add(attempt);
    var reply = new CheckpointLedger.Value(output(attempt), true);
    var checkpoint = new CheckpointLedger.Checkpoint(claim, callId, request, reply, null);
    return queue.checkpoints().save(checkpoint).join() == CheckpointLedger.Saved.LATE
        ? "bought late"
        : "bought";
  }

  boolean succeed(int attempt) {
    var done = new QueueLedger.Done(claims.get(attempt), output(attempt), saved.contains(attempt));
    QueueLedger.Commit commit = queue.results(all -> ledger.run(DONE, all)).apply(done).join();
    return ended(attempt, commit instanceof QueueLedger.Commit.Held);
  }

  void fail(int attempt, Step.Failure how) {
    String error = Seen.mark(nameOf(attempt));
    switch (how) {
      case ERROR -> fail(attempt, new IllegalStateException(error), Duration.ZERO);
      case ERROR_WITH_BACKOFF -> fail(attempt, new IllegalStateException(error), DELAY);
      case PERMANENT -> fail(attempt, new PermanentFailure(error), Duration.ZERO);
      case RETRY_LATER -> fail(attempt, new RetryLater(DELAY, error), Duration.ZERO);
      case ORDERLY_STOP -> {
        new Dispositions(ledger, WORKER).release(List.of(claims.get(attempt)));
        ended(attempt, false);
      }
    }
  }

  private void fail(int attempt, Exception thrown, Duration backoff) {
    Claim claim = claims.get(attempt);
    RetryPolicy policy = new RetryPolicy(Step.MAX_ATTEMPTS, backoff, backoff);
    var failed = new QueueLedger.Failed(claim, policy.judge(thrown, claim.failures(), 0), null);
    ended(attempt, queue.failures(all -> ledger.run(FAIL, all)).apply(failed).join());
  }

  boolean park(Step.Park step) {
    String job = nameOf(step.attempt());
    long earlier = names.values().stream().filter(name -> name.matches(job + "\\.\\d+")).count();
    List<byte[]> children = new ArrayList<>();
    for (int i = 0; i < step.children(); i++) {
      children.add(json(job + "." + (earlier + i), Spelling.USUAL).getBytes(UTF_8));
    }
    String name = step.kind() == Wait.Kind.CHILDREN ? QUEUE : step.signal();
    var wait = new Wait(step.kind(), name, step.hasTime() ? DELAY : null);
    String address =
        switch (step.kind()) {
          case SIGNAL -> "waybill-await:" + name;
          case CHILDREN -> "waybill-map:" + name;
          default -> "waybill-sleep:30m";
        };
    var at = new StepTable.Step((step.lenient() ? "lenient " : "strict ") + address, address);
    route.add(at);
    return park(
        step.attempt(),
        new ParkingLedger.Place(
            StepTable.stopAt(at, wait, List.copyOf(route)),
            wait,
            output(step.attempt()),
            children,
            null,
            null));
  }

  private boolean park(int attempt, ParkingLedger.@Nullable Place place) {
    var parked = new ParkingLedger.Parked(claims.get(attempt), place, saved.contains(attempt));
    return ended(
        attempt, queue.parking().parkings(all -> ledger.run(PARK, all)).apply(parked).join());
  }

  private boolean ended(int attempt, boolean held) {
    Claim claim = claims.remove(attempt);
    if (!held) {
      queue.letGo(claim).join();
    }
    return held;
  }

  List<String> endWaits() {
    new Waits(ledger).end();
    return tables.takePayloads(NOTICES);
  }

  void passAnHour(List<Integer> freezing) {
    frozen.addAll(freezing);
    tables.passAnHour();
    beat();
    lapses.endClaims();
    dispatches.endLeases();
  }

  private void beat() {
    presence.beat(
        claims.keySet().stream().filter(each -> !frozen.contains(each)).map(Long::valueOf).toList(),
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
  Seen seen() {
    List<Tables.Job> jobs = tables.jobs();
    for (Tables.Job job : jobs) {
      byName.put(job.seen().name(), job);
      names.put(job.seq(), job.seen().name());
    }
    QueueStats stats = new QueueStats(ledger);
    Map<String, Map<JobState, Long>> counts = new TreeMap<>();
    stats.queues().stream()
        .filter(each -> each.queue().equals(QUEUE))
        .forEach(each -> counts.put("queue", each.jobs()));
    Model.TENANTS.forEach(
        name ->
            counts.put(
                name,
                stats.ofTenant(name, stats.queues()).stream()
                    .filter(each -> each.queue().equals(QUEUE))
                    .findFirst()
                    .orElseThrow()
                    .jobs()));
    List<Groups.Group> groups = new Groups(ledger).page(List.of(QUEUE), null, 0, ROOM).items();
    groups.forEach(group -> counts.put(group.name(), group.jobs()));
    return new Seen(
        jobs.stream().map(Tables.Job::seen).toList(),
        counts,
        groups.stream().filter(Groups.Group::armed).map(Groups.Group::name).sorted().toList());
  }

  private List<String> ids(List<String> jobs) {
    return jobs.stream().map(job -> byName.get(job).id()).toList();
  }

  private List<String> names(Map<String, Long> changed) {
    return changed.values().stream().map(names::get).toList();
  }

  private String nameOf(int attempt) {
    return names.get(claims.get(attempt).seq());
  }

  private byte[] output(int attempt) {
    return Seen.output(nameOf(attempt), attempt).getBytes(UTF_8);
  }

  private static String json(String job, Spelling spelling) {
    return switch (spelling) {
      case USUAL -> "{\"of\":\"%s\",\"n\":1}".formatted(Seen.mark(job));
      case SPACED -> "{ \"n\": 1, \"of\": \"%s\" }".formatted(Seen.mark(job));
      case OTHER_VALUE -> "{\"of\":\"%s\",\"n\":2}".formatted(Seen.mark(job));
    };
  }
}

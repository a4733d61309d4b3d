package io.waybill.ops.inspect;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.batches.BatchReports.Place;
import io.waybill.ledger.batches.BatchReports.Trouble;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.JobWait;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.LiveWorker;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.Relations;
import io.waybill.ledger.waits.LostSteps;
import io.waybill.ledger.workers.Presence;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.Obstacle.By;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out why a job, a set of them or a whole queue is not running. */
public final class Obstacles {
  private static final Duration LONG_WAIT = Duration.ofMinutes(2);

  private final QueueStats stats;
  private final Queues queues;
  private final CallReports calls;
  private final LostSteps lostSteps;
  private final BatchReports batches;

  public Obstacles(Ledger ledger) {
    stats = new QueueStats(ledger);
    queues = new Queues(ledger);
    calls = new CallReports(ledger);
    lostSteps = new LostSteps(ledger);
    batches = new BatchReports(ledger);
  }

  /** Each queue's own, the waiting steps that no live worker has, and the batches' troubles. */
  public List<Obstacle> ofAll(List<QueueStatus> queues) {
    List<Obstacle> all = new ArrayList<>(ofQueues(queues));
    all.addAll(ofBudgets(queues));
    for (LostSteps.Count lost : lostSteps.count()) {
      all.add(Obstacle.of(lost, "queue " + lost.queue() + " has lost a waiting step"));
    }
    batches.troubles().forEach(trouble -> all.add(Obstacle.of(trouble, any -> true)));
    return all;
  }

  /** Why the jobs will not start for now; null if workers are at it. */
  public @Nullable String of(JobSet jobs) {
    // Every worker has no consumer for a moment, as it starts.
    return ofQueue(jobs.queue(), 0)
        .filter(each -> each.by() != By.CONSUMER)
        .findFirst()
        .or(() -> stats.latestWait(jobs).flatMap(wait -> lasting(jobs.queue(), wait)))
        .map(obstacle -> obstacle.line(""))
        .orElse(null);
  }

  /**
   * Whether none of some unfinished jobs, of which there are so many in each state, can get on for
   * now.
   */
  boolean stopAll(JobSet jobs, Map<JobState, Long> states) {
    List<Obstacle> ofQueue = ofQueue(jobs.queue(), 0).toList();
    if (ofQueue.stream().anyMatch(each -> each.by() != By.ALARM)) {
      return true;
    }
    return states.getOrDefault(JobState.RUNNING, 0L) + states.getOrDefault(JobState.QUEUED, 0L) == 0
        && (!ofQueue.isEmpty()
            || stats
                .latestWait(jobs)
                .filter(wait -> wait.kind() != Wait.Kind.CHILDREN)
                .isPresent());
  }

  /** The budget, of their group or their tenant, that the last of the jobs waits for. */
  public Optional<Obstacle> budget(JobSet jobs) {
    return stats
        .latestWait(jobs)
        .filter(wait -> wait.kind() == Wait.Kind.BUDGET || wait.kind() == Wait.Kind.PRICE)
        .map(wait -> Obstacle.of(jobs.queue(), wait, Instant.now(), any -> true));
  }

  /** What the job itself waits for, then what holds up its queue. Empty once it has finished. */
  public List<Obstacle> of(String queue, JobSummary job, Relations relations, Reach reach) {
    if (job.state().isFinished()) {
      return List.of();
    }
    List<Obstacle> all = new ArrayList<>();
    if (job.state() == JobState.RUNNING) {
      ofQueue(queue, 1).filter(each -> each.by() == By.WORKER).forEach(all::add);
    } else {
      JobWait wait = relations.pending().waitsFor();
      // A function can wait for batches beside the wait that the ledger names.
      List<Obstacle> batched =
          wait == null || job.state() != JobState.PARKED
              ? List.of()
              : batched(queue, job, wait, reach);
      if (wait == null || wait.kind() != Wait.Kind.BATCH || batched.isEmpty()) {
        own(queue, job, relations.pending(), reach).ifPresent(all::add);
      }
      all.addAll(batched);
      lostSteps
          .of(queue, job.id())
          .ifPresent(
              lost -> all.add(Obstacle.of(lost, "no worker has its waiting step").seenIn(reach)));
      ofQueue(queue, 0).forEach(all::add);
      if (all.isEmpty()) {
        all.add(
            job.state() == JobState.QUEUED
                ? Obstacle.of(By.SLOT, queue, "it waits for a worker to start it")
                : Obstacle.of(By.DISPATCH, queue, "it waits to be sent to the broker"));
      }
    }
    return Obstacle.shownTo(reach, all);
  }

  /** While any worker consumes the queue, another's trouble is in no job's way. */
  private Stream<Obstacle> ofQueue(String queue, long running) {
    List<LiveWorker> workers = stats.workers(queue);
    List<Obstacle> all = new ArrayList<>();
    stats.pause(queue).ifPresent(pause -> all.add(paused(queue, pause.since(), pause.reason())));
    if (workers.stream().allMatch(worker -> worker.trouble() != null)) {
      all.addAll(ofWorkers(queue, queues.named(queue).remote(), workers, running));
    }
    alarm(queue, workers).ifPresent(all::add);
    return all.stream();
  }

  /** A wait that is worth telling, since it does not come and go by the second. */
  private Optional<Obstacle> lasting(String queue, JobWait wait) {
    return switch (wait.kind()) {
      case SIGNAL, TIME, CHILDREN -> Optional.empty();
      case BATCH ->
          batches.troubles().stream()
              .filter(each -> each.queue().equals(queue))
              .findFirst()
              .map(each -> Obstacle.of(each, any -> true));
      case BUDGET, PRICE -> Optional.of(Obstacle.of(queue, wait, Instant.now(), any -> true));
      case PAUSE, RATE_LIMIT, REFUSAL, MODEL_BUDGET ->
          pause(wait)
              .filter(pause -> !pause.kind().equals("rate limit"))
              .map(pause -> Obstacle.of(pause, any -> true))
              .or(
                  () ->
                      isLong(wait)
                          ? Optional.of(Obstacle.of(queue, wait, Instant.now(), any -> true))
                          : Optional.empty());
    };
  }

  /** The pause of the target that the wait is for, if it is for one. */
  private Optional<PausedModel> pause(JobWait wait) {
    return calls.paused().stream()
        .filter(model -> new Target(model.name(), model.model()).key().equals(wait.name()))
        .findFirst();
  }

  private Optional<Obstacle> own(
      String queue, JobSummary job, Relations.Pending pending, Reach reach) {
    JobWait wait = pending.waitsFor();
    Instant due = job.dueAt();
    if (wait != null) {
      return pause(wait)
          .map(pause -> Obstacle.of(pause, reach.queues()))
          .or(() -> Optional.of(Obstacle.of(queue, wait, pending.now(), reach.queues())));
    } else if (pending.turn() != null) {
      return Optional.of(turn(queue, pending.turn()));
    } else if (due == null) {
      return Optional.of(
          Obstacle.of(By.SUSPECTS, queue, "it is a suspect, and waits until no other is running"));
    }
    String reason = job.error() == null ? "it is not due yet" : "it waits for its next attempt";
    return Optional.of(Obstacle.of(By.TIME, queue, reason).lasting(null, due))
        .filter(later -> due.isAfter(pending.now()));
  }

  /** The batches that the job waits for, each with any trouble. */
  private List<Obstacle> batched(String queue, JobSummary job, JobWait wait, Reach reach) {
    List<Place> places = batches.of(queue, job.id());
    if (places.isEmpty()) {
      return List.of();
    }
    List<Batch> sent =
        batches.all().stream()
            .filter(each -> each.queue().equals(queue) && each.id() != null)
            .toList();
    List<Trouble> troubles =
        batches.troubles().stream().filter(each -> each.queue().equals(queue)).toList();
    List<Obstacle> all = new ArrayList<>();
    for (Place place : places) {
      Optional<Batch> its =
          sent.stream().filter(each -> Objects.equals(each.id(), place.id())).findFirst();
      all.add(Obstacle.of(queue, place, its.orElse(null), wait.since()));
      troubles.stream()
          .filter(
              each -> each.target().equals(place.target()) && Objects.equals(each.id(), place.id()))
          .forEach(each -> all.add(Obstacle.of(each, reach.queues())));
    }
    return all;
  }

  private static Obstacle turn(String queue, String behind) {
    return switch (behind) {
      case "order" -> Obstacle.of(By.ORDER, queue, "an earlier job of its tenant has not finished");
      case "cap" -> Obstacle.of(By.CAP, queue, "its tenant is at the queue's tenantConcurrency");
      default -> Obstacle.of(By.TURN, queue, "it waits for its turn");
    };
  }

  private static boolean isLong(JobWait wait) {
    return wait.kind() == Wait.Kind.REFUSAL
        && Objects.requireNonNull(wait.deadline()).isAfter(Instant.now().plus(LONG_WAIT));
  }

  /** What is wrong with the broker is one obstacle, however many queues and workers it stops. */
  static List<Obstacle> ofQueues(List<QueueStatus> queues) {
    List<Obstacle> each = queues.stream().flatMap(queue -> of(queue).stream()).toList();
    List<By> ofBroker = List.of(By.BROKER, By.ALARM);
    List<Obstacle> all = new ArrayList<>();
    for (By by : ofBroker) {
      List<Obstacle> same = each.stream().filter(one -> one.by() == by).toList();
      List<String> stopped = same.stream().flatMap(one -> one.queues().stream()).toList();
      same.stream().findFirst().ifPresent(first -> all.add(first.holdingUp(stopped)));
    }
    each.stream().filter(one -> !ofBroker.contains(one.by())).forEach(all::add);
    return all;
  }

  /** These hold up only some of a queue's jobs. */
  static List<Obstacle> ofBudgets(List<QueueStatus> queues) {
    return queues.stream()
        .filter(queue -> queue.waitingForBudget() > 0)
        .map(queue -> Obstacle.ofBudgets(queue.queue(), queue.waitingForBudget()))
        .toList();
  }

  /** A queue with nothing to do misses no worker. */
  private static List<Obstacle> of(QueueStatus queue) {
    Instant pausedAt = queue.pausedAt();
    long running = queue.jobs().getOrDefault(JobState.RUNNING, 0L);
    List<Obstacle> all = new ArrayList<>();
    if (pausedAt != null) {
      all.add(paused(queue.queue(), pausedAt, queue.pauseReason()));
    }
    if (running > 0
        || !queue.workers().isEmpty()
        || (pausedAt == null && queue.oldestWaitingSeconds() != null)) {
      all.addAll(ofWorkers(queue.queue(), queue.remote(), queue.workers(), running));
    }
    alarm(queue.queue(), queue.workers()).ifPresent(all::add);
    return all;
  }

  private static Obstacle paused(String queue, Instant since, @Nullable String reason) {
    return Obstacle.of(By.PAUSE, queue, "queue " + queue + " is paused")
        .explained(reason, "`waybill resume " + queue + "` lets it go on")
        .lasting(since, null);
  }

  private static List<Obstacle> ofWorkers(
      String queue, boolean remote, List<LiveWorker> workers, long running) {
    if (workers.isEmpty()) {
      String lost = running == 0 ? null : "the next one will take back what was running";
      return List.of(
          remote
              ? Obstacle.of(By.WORKER, queue, "no function is connected for queue " + queue)
                  .explained(lost, "start its program, and a worker that it can reach")
              : Obstacle.of(By.WORKER, queue, "no worker is alive for queue " + queue)
                  .explained(lost, "start one with `waybill run`"));
    }
    List<Obstacle> all = new ArrayList<>();
    for (LiveWorker worker : workers) {
      String trouble = worker.trouble();
      if (trouble != null && !trouble.startsWith(Presence.NO_BROKER)) {
        String reason = "a worker of queue " + queue + " is not consuming";
        all.add(
            Obstacle.of(By.CONSUMER, queue, reason)
                .explained(trouble + " (" + worker.name() + ")", null));
      } else if (trouble != null && all.stream().noneMatch(each -> each.by() == By.BROKER)) {
        all.add(broker(queue, trouble.substring(Presence.NO_BROKER.length())));
      }
    }
    return all;
  }

  private static Optional<Obstacle> alarm(String queue, List<LiveWorker> workers) {
    return workers.stream()
        .flatMap(worker -> Stream.ofNullable(worker.blocked()))
        .findFirst()
        .map(
            why ->
                Obstacle.of(By.ALARM, queue, "the broker blocks publishers")
                    .explained(why, "new jobs are kept, and are sent when its alarm ends"));
  }

  private static Obstacle broker(String queue, String why) {
    return Obstacle.of(By.BROKER, queue, "the broker is away")
        .explained(why, "jobs are kept, and go on when it is back");
  }
}

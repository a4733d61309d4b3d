package io.waybill.ops.inspect;

import io.waybill.job.BudgetKey;
import io.waybill.job.JobState;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.LiveWorker;
import io.waybill.ledger.reports.Relations;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.Obstacle.By;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out why a job, or a set of them, is not running. */
public final class Obstacles {
  private static final Duration LONG_RATE_LIMIT = Duration.ofMinutes(2);

  private final QueueStats stats;
  private final CallReports calls;

  public Obstacles(Ledger ledger) {
    stats = new QueueStats(ledger);
    calls = new CallReports(ledger);
  }

  /** Why the jobs will not start for now; null if workers are at it. */
  public @Nullable String of(JobSet jobs) {
    String queue = jobs.queue();
    Stream<Obstacle> models =
        models(queue)
            .filter(model -> !isShortRateLimit(model))
            .map(model -> QueueObstacles.model(model, any -> true));
    // Every worker has no consumer for a moment, as it starts.
    return Stream.concat(ofQueue(queue, 0).filter(each -> each.by() != By.CONSUMER), models)
        .findFirst()
        .or(() -> budget(jobs))
        .map(obstacle -> obstacle.line(""))
        .orElse(null);
  }

  /** The budget, of their group or their tenant, that the last of the jobs waits for. */
  public Optional<Obstacle> budget(JobSet jobs) {
    return stats.awaitedBudget(jobs).map(key -> budget(jobs.queue(), key, Instant.now()));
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
      own(queue, job, relations).ifPresent(all::add);
      ofQueue(queue, 0).forEach(all::add);
      models(queue).map(model -> QueueObstacles.model(model, reach.queues())).forEach(all::add);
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
    return Stream.concat(
        stats
            .pause(queue)
            .map(pause -> QueueObstacles.pause(queue, pause.since(), pause.reason()))
            .stream(),
        workers.stream().anyMatch(worker -> worker.trouble() == null)
            ? Stream.empty()
            : QueueObstacles.ofWorkers(queue, workers, running).stream());
  }

  private Stream<PausedModel> models(String queue) {
    return calls.paused().stream().filter(model -> model.queues().contains(queue));
  }

  private static Optional<Obstacle> own(String queue, JobSummary job, Relations relations) {
    Relations.Pending pending = relations.pending();
    String awaited = pending.awaited();
    Instant due = job.dueAt();
    if (relations.parked() != null) {
      return Optional.of(parked(queue, relations.parked()));
    } else if (awaited != null) {
      // Anything else is a model's or a service's pause, which is the queue's too.
      return Optional.of(awaited)
          .filter(BudgetKey::isOne)
          .map(key -> budget(queue, new BudgetKey(key), pending.now()));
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

  private static Obstacle parked(String queue, Relations.Parked at) {
    return switch (at.waitsFor()) {
      case "signal" ->
          Obstacle.of(By.SIGNAL, queue, "it waits for the signal " + at.name())
              .lasting(null, at.until());
      case "children" ->
          Obstacle.of(By.CHILDREN, queue, "it waits for its children in " + at.name());
      default -> Obstacle.of(By.TIME, queue, "it sleeps").lasting(null, at.until());
    };
  }

  private static Obstacle turn(String queue, String behind) {
    return switch (behind) {
      case "order" -> Obstacle.of(By.ORDER, queue, "an earlier job of its tenant has not finished");
      case "cap" -> Obstacle.of(By.CAP, queue, "its tenant is at the queue's tenantConcurrency");
      default -> Obstacle.of(By.TURN, queue, "it waits for its turn");
    };
  }

  private static Obstacle budget(String queue, BudgetKey key, Instant now) {
    By by = key.lacksPrice() ? By.PRICE : By.BUDGET;
    return Obstacle.of(by, queue, key.reason())
        .explained(null, "see `waybill budget`")
        .lasting(null, key.renewal(now));
  }

  /** It comes and goes too often to be worth telling. */
  private static boolean isShortRateLimit(PausedModel model) {
    return model.kind().equals("rate limit")
        && model.since().plus(LONG_RATE_LIMIT).isAfter(Objects.requireNonNull(model.until()));
  }
}

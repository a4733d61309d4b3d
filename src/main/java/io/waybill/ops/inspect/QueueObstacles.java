package io.waybill.ops.inspect;

import io.waybill.job.JobState;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.reports.QueueStats.LiveWorker;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.workers.Presence;
import io.waybill.ops.inspect.Obstacle.By;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what holds up whole queues, from what has been read of them. */
public final class QueueObstacles {
  private static final Map<String, String> PAUSES =
      Map.of(
          "rate limit", "rate limited",
          "quota", "out of quota",
          "key", "key refused",
          "refused", "every call refused",
          "down", "unreachable",
          "budget", "budget spent",
          "unset", "not set up");

  /** Only a change of the settings, or a new day, ends these. */
  private static final Set<String> BY_SETTINGS = Set.of("budget", "unset");

  private QueueObstacles() {}

  /** A broker that is away is one obstacle, however many queues and workers it stops. */
  public static List<Obstacle> of(List<QueueStatus> queues) {
    Map<Boolean, List<Obstacle>> byBroker =
        queues.stream()
            .flatMap(queue -> of(queue).stream())
            .collect(Collectors.partitioningBy(each -> each.by() == By.BROKER));
    List<Obstacle> away = byBroker.getOrDefault(true, List.of());
    List<String> stopped = away.stream().flatMap(each -> each.queues().stream()).toList();
    return Stream.concat(
            away.stream().limit(1).map(first -> broker(stopped, first.detail())),
            byBroker.getOrDefault(false, List.of()).stream())
        .toList();
  }

  /** A queue with nothing to do misses no worker. */
  private static List<Obstacle> of(QueueStatus queue) {
    Instant pausedAt = queue.pausedAt();
    long running = queue.jobs().getOrDefault(JobState.RUNNING, 0L);
    List<Obstacle> all = new ArrayList<>();
    if (pausedAt != null) {
      all.add(pause(queue.queue(), pausedAt, queue.pauseReason()));
    }
    if (running > 0
        || !queue.workers().isEmpty()
        || (pausedAt == null && queue.oldestWaitingSeconds() != null)) {
      all.addAll(ofWorkers(queue.queue(), queue.workers(), running));
    }
    return all;
  }

  static Obstacle pause(String queue, Instant since, @Nullable String reason) {
    return Obstacle.of(By.PAUSE, queue, "queue " + queue + " is paused")
        .explained(reason, "`waybill resume " + queue + "` lets it go on")
        .lasting(since, null);
  }

  static List<Obstacle> ofWorkers(String queue, List<LiveWorker> workers, long running) {

    if (workers.isEmpty()) {
      String lost = running == 0 ? null : "the next one will take back what was running";
      return List.of(
          Obstacle.of(By.WORKER, queue, "no worker is alive for queue " + queue)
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
        all.add(broker(List.of(queue), trouble.substring(Presence.NO_BROKER.length())));
      }
    }
    return all;
  }

  static Obstacle model(PausedModel model, Predicate<String> seen) {
    String reason = model.label() + " is paused (" + PAUSES.get(model.kind()) + ")";
    String advice =
        model.kind().equals("refused")
            ? "waiting jobs are tried in turn, and the first to get through ends the pause"
            : null;
    return Obstacle.of(By.MODEL, model.queues().stream().filter(seen).toList(), reason)
        .explained(model.reasonFor(seen).orElse(null), advice)
        .lasting(model.since(), model.until())
        .resumableAs(BY_SETTINGS.contains(model.kind()) ? null : model.name());
  }

  private static Obstacle broker(List<String> queues, @Nullable String why) {
    return Obstacle.of(By.BROKER, queues, "the broker is away")
        .explained(why, "jobs are kept, and go on when it is back");
  }
}

package io.waybill.ops.inspect;

import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows the jobs of one submit until they finish, and finds out what holds them up. */
public final class Watch {
  private static final Duration SHORTEST_POLL = Duration.ofMillis(100);
  private static final Duration OUTAGE_POLL = Duration.ofSeconds(1);

  private final Queues queues;
  private final QueueStats census;
  private final ModelOperations models;

  public Watch(Queues queues, QueueStats census, ModelOperations models) {
    this.queues = queues;
    this.census = census;
    this.models = models;
  }

  public Tally await(JobSet jobs, Consumer<Waiting> watcher) {
    Tally tally = census.tally(jobs);
    Duration rest = SHORTEST_POLL;
    while (tally.unfinished() > 0) {
      try {
        watcher.accept(new Waiting(tally, obstacle(jobs.queue())));
        Blocking.sleep(Collections.max(List.of(rest, SHORTEST_POLL)));
        long start = System.nanoTime();
        tally = census.tally(jobs);
        // Counting a million jobs must leave the database to the workers.
        rest = Duration.ofNanos(System.nanoTime() - start).multipliedBy(8);
      } catch (ServerFailure e) {
        if (!e.isOutage()) {
          throw e;
        }
        watcher.accept(new Waiting(tally, e.getMessage()));
        Blocking.sleep(OUTAGE_POLL);
      }
    }
    return tally;
  }

  private @Nullable String obstacle(String queue) {
    if (queues.named(queue).paused()) {
      return "queue " + queue + " is paused; `waybill resume " + queue + "` lets it go on";
    } else if (census.workers(queue).isEmpty()) {
      return "no worker is alive for queue " + queue + "; start one with `waybill run`";
    }
    return models.obstacle(queue).orElse(null);
  }
}

package io.waybill.ops.inspect;

import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Polls the ledger for everyone who waits for jobs, with one statement, on a thread that lasts only
 * while someone waits.
 */
public final class JobPoller {
  private static final Duration SHORTEST_REST = Duration.ofMillis(50);
  private static final Duration LONGEST_REST = Duration.ofSeconds(5);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

  /** Without {@code untilFinished} it wants the next poll's answer, even if that is a failure. */
  private record TallyRequest(
      JobSet jobs, boolean untilFinished, CompletableFuture<Optional<Tally>> answer) {}

  private final QueueStats stats;
  private final Set<TallyRequest> requests = ConcurrentHashMap.newKeySet();
  private boolean polling;
  private long lastTookNanos;
  private volatile boolean dismissed;

  public JobPoller(QueueStats stats) {
    this.stats = stats;
  }

  public Tally now(JobSet jobs) {
    return stats.tally(List.of(jobs)).get(0);
  }

  /** Blocks until the next poll. */
  public Tally next(JobSet jobs) {
    return Blocking.join(add(jobs, /* untilFinished= */ false)).orElseThrow();
  }

  /** Outlasts an outage, and is empty after {@code most}. Fail it to give up. */
  public CompletableFuture<Optional<Tally>> whenFinished(JobSet jobs, Duration most) {
    return add(jobs, /* untilFinished= */ true)
        .completeOnTimeout(
            Optional.empty(), dismissed ? 0 : most.toMillis(), TimeUnit.MILLISECONDS);
  }

  public int waiting() {
    return requests.size();
  }

  /** Ends every {@link #whenFinished} at once, from now on. */
  public void dismiss() {
    dismissed = true;
    requests.stream()
        .filter(TallyRequest::untilFinished)
        .forEach(request -> request.answer().complete(Optional.empty()));
  }

  private synchronized CompletableFuture<Optional<Tally>> add(JobSet jobs, boolean untilFinished) {
    TallyRequest request = new TallyRequest(jobs, untilFinished, new CompletableFuture<>());
    requests.add(request);
    var unused = request.answer().whenComplete((tally, failure) -> requests.remove(request));
    if (!polling) {
      Blocking.THREAD.execute(this::run);
      polling = true;
    }
    return request.answer();
  }

  private void run() {
    for (List<TallyRequest> round = nextRound(); !round.isEmpty(); round = nextRound()) {
      Blocking.sleep(poll(round));
    }
  }

  private synchronized List<TallyRequest> nextRound() {
    List<TallyRequest> round = List.copyOf(requests);
    polling = !round.isEmpty();
    return round;
  }

  /** Answers how long to rest. */
  private Duration poll(List<TallyRequest> round) {
    long start = System.nanoTime();
    try {
      List<Tally> tallies = stats.tally(round.stream().map(TallyRequest::jobs).toList());
      for (int i = 0; i < round.size(); i++) {
        if (!round.get(i).untilFinished() || tallies.get(i).unfinished() == 0) {
          round.get(i).answer().complete(Optional.of(tallies.get(i)));
        }
      }
    } catch (RuntimeException | Error e) {
      Halt.ifOutOfMemory(e);
      round.stream()
          .filter(request -> !(request.untilFinished() && e instanceof ServerFailure))
          .forEach(request -> request.answer().completeExceptionally(e));
      return AFTER_FAILURE;
    }
    // Thousands of requests, or a million jobs, must leave the database to the workers.
    long took = System.nanoTime() - start;
    // One slow poll may only have opened a connection.
    Duration rest = Duration.ofNanos(Math.min(took, lastTookNanos)).multipliedBy(24);
    lastTookNanos = took;
    return Collections.min(List.of(LONGEST_REST, Collections.max(List.of(rest, SHORTEST_REST))));
  }
}

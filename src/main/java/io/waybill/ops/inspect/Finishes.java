package io.waybill.ops.inspect;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.reports.Searches;
import io.waybill.ledger.reports.Searches.JobKey;
import io.waybill.runtime.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Waits for any number of jobs to finish, on any worker, with one thread and one statement. */
public final class Finishes implements AutoCloseable {
  private static final Duration SHORTEST_REST = Duration.ofMillis(50);
  private static final Duration IDLE = Duration.ofSeconds(1);

  private record Waiter(JobKey job, CompletableFuture<Boolean> finished) {}

  private final Searches searches;
  private final Loop loop;
  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public Finishes(Ledger ledger) {
    searches = new Searches(ledger);
    loop = new Loop("waiters", ledger.outage(), this::runOnce);
    loop.start();
  }

  /** Gives true once the job has finished, or false after {@code most}. Fail it to give up. */
  public CompletableFuture<Boolean> await(String queue, String id, Duration most) {
    Waiter waiter = new Waiter(new JobKey(queue, id), new CompletableFuture<>());
    boolean first = waiters.isEmpty();
    waiters.add(waiter);
    var unused = waiter.finished().whenComplete((finished, givenUp) -> waiters.remove(waiter));
    if (first) {
      loop.wake();
    }
    return waiter
        .finished()
        .completeOnTimeout(false, closed ? 0 : most.toMillis(), TimeUnit.MILLISECONDS);
  }

  public int waiting() {
    return waiters.size();
  }

  private Duration runOnce() {
    if (waiters.isEmpty()) {
      return IDLE;
    }
    long start = System.nanoTime();
    Set<JobKey> finished =
        new HashSet<>(searches.finished(waiters.stream().map(Waiter::job).distinct().toList()));
    waiters.stream()
        .filter(waiter -> finished.contains(waiter.job()))
        .forEach(waiter -> waiter.finished().complete(true));
    // Thousands of waiters must leave the database to the workers.
    Duration rest = Duration.ofNanos(System.nanoTime() - start).multipliedBy(8);
    return Collections.min(List.of(IDLE, Collections.max(List.of(rest, SHORTEST_REST))));
  }

  /** Ends every wait now. */
  @Override
  public void close() {
    closed = true;
    waiters.forEach(waiter -> waiter.finished().complete(false));
    loop.stop();
  }
}

package io.waybill.ops.submit;

import io.waybill.dispatch.Relay;
import io.waybill.job.JobState;
import io.waybill.job.PublishOutcome;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Dispatches;
import io.waybill.ledger.jobs.Interventions;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the relay once for jobs that were just stored or replayed, and sees where they stand. */
public final class Dispatcher {
  /** One being leased, one with the broker, and one having its outcomes recorded. */
  private static final int BATCHES_OUT = 3;

  private static final Duration POLL = Duration.ofMillis(50);

  /** How long a worker's relay may go without progress on jobs that it took first. */
  private static final Duration FOR_OTHERS = Duration.ofSeconds(5);

  private static final Duration FOR_OTHERS_AFTER_TROUBLE = Duration.ofMillis(500);

  private final Supplier<Relay> relay;
  private final QueueStats census;
  private final Interventions interventions;

  public Dispatcher(Ledger ledger, Supplier<Relay> relay) {
    this.relay = relay;
    this.census = new QueueStats(ledger);
    this.interventions = new Interventions(ledger);
  }

  /** Publishes {@code due}, and tallies {@code all}. */
  public Dispatched dispatch(long[] due, JobSet all, Progress progress) {
    Pass pass = new Pass(all.queue(), due, progress);
    List<CompletableFuture<Void>> others =
        Stream.generate(() -> CompletableFuture.runAsync(pass::run, Blocking.THREAD))
            .limit(Math.min(BATCHES_OUT - 1, due.length / Dispatches.BATCH))
            .toList();
    pass.run();
    others.forEach(Blocking::join);
    String trouble = pass.trouble;
    QueueStats.Tally tally = settle(all, trouble == null ? FOR_OTHERS : FOR_OTHERS_AFTER_TROUBLE);
    return new Dispatched(
        pass.publishes,
        tally,
        tally.notQueued() == 0
            ? null
            : Objects.requireNonNullElse(
                trouble, "another relay holds them, and has no confirm yet"));
  }

  private QueueStats.Tally settle(JobSet jobs, Duration patience) {
    QueueStats.Tally tally = census.tally(jobs);
    if (tally.count(JobState.PENDING) > 0) {
      interventions.wakeRelays();
    }
    long lastProgress = System.nanoTime();
    while (tally.notQueued() > 0 && System.nanoTime() - lastProgress < patience.toNanos()) {
      Blocking.sleep(POLL);
      long before = tally.notQueued();
      tally = census.tally(jobs);
      if (tally.notQueued() < before) {
        lastProgress = System.nanoTime();
      }
    }
    return tally;
  }

  /** Stops at the first trouble: the jobs are stored, and the workers' relays back off properly. */
  private final class Pass {
    private final String queue;
    private final long[] seqs;
    private final Progress progress;
    private final AtomicInteger next = new AtomicInteger();
    private final Map<String, Long> publishes = new LinkedHashMap<>();
    private long offered;
    private volatile @Nullable String trouble;

    Pass(String queue, long[] seqs, Progress progress) {
      this.queue = queue;
      this.seqs = seqs;
      this.progress = progress;
      List.of("confirmed", "returned", "nacked", "unknown")
          .forEach(word -> publishes.put(word, 0L));
    }

    void run() {
      int from;
      while (trouble == null && (from = next.getAndAdd(Dispatches.BATCH)) < seqs.length) {
        int to = Math.min(seqs.length, from + Dispatches.BATCH);
        try {
          List<Long> batch = Arrays.stream(seqs, from, to).boxed().toList();
          count(batch.size(), relay.get().dispatch(queue, batch).values());
        } catch (ServerFailure e) {
          trouble = e.getMessage();
        }
      }
    }

    private synchronized void count(int jobs, Collection<PublishOutcome> outcomes) {
      for (PublishOutcome outcome : outcomes) {
        publishes.merge(outcome.word(), 1L, Long::sum);
        if (outcome instanceof PublishOutcome.Returned) {
          trouble = "the broker has no route to the queue, and returned them; a worker declares it";
        } else if (outcome instanceof PublishOutcome.Nacked) {
          trouble = "the broker nacked them, as it does when a queue is full";
        } else if (outcome instanceof PublishOutcome.Unknown) {
          trouble = outcome.detail();
        }
      }
      offered += jobs;
      progress.reached("dispatched", offered);
    }
  }
}

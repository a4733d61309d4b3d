package io.waybill.job.worker;

import io.waybill.job.delivery.Accept;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.RetryPolicy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The checked options of one {@code from("waybill:QUEUE")}.
 *
 * @param prefetch 0 while the queue has nothing to run its jobs
 * @param onDead the queue that gets a notice of each death
 * @param remote whether functions in other processes run them
 */
public record WorkerOptions(
    String queue,
    int concurrency,
    int prefetch,
    @Nullable Rate rate,
    RetryPolicy retry,
    Duration timeout,
    @Nullable Duration ttl,
    Format format,
    @Nullable String schema,
    @Nullable String onCommit,
    Accept accept,
    boolean declare,
    Sharing sharing,
    @Nullable Schedule schedule,
    boolean keepSteps,
    @Nullable String onDead,
    boolean remote,
    boolean virtualThreads) {

  public WorkerOptions sized(int newConcurrency, int newPrefetch) {
    return new WorkerOptions(
        queue,
        newConcurrency,
        newPrefetch,
        rate,
        retry,
        timeout,
        ttl,
        format,
        schema,
        onCommit,
        accept,
        declare,
        sharing,
        schedule,
        keepSteps,
        onDead,
        remote,
        virtualThreads);
  }

  /** What holds for each tenant across all workers. A cap of 0 is none. */
  public record Sharing(int cap, boolean ordered) {
    public static final Sharing FREELY = new Sharing(0, false);
  }
}

package io.waybill.ops.submit;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.dispatch.Sent;
import io.waybill.job.JobState;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ops.inspect.JobPoller;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far stored jobs got towards their queue.
 *
 * @param publishes this call's own publishes by outcome; a worker's relay may have made others
 * @param tally where the jobs stood afterwards
 * @param trouble why some are not queued; null if all that are due have been
 */
public record Dispatched(
    Map<String, Long> publishes, @JsonUnwrapped QueueStats.Tally tally, @Nullable String trouble) {
  /** How long a worker's relay may go without progress on jobs that it took first. */
  private static final Duration FOR_OTHERS = Duration.ofSeconds(5);

  private static final Duration FOR_OTHERS_AFTER_TROUBLE = Duration.ofMillis(500);

  /** Follows jobs that were just {@code sent} for as long as more of them reach their queue. */
  public static Dispatched await(JobSet jobs, Sent sent, JobPoller poller, Runnable wakeRelays) {
    QueueStats.Tally tally = poller.now(jobs);
    if (tally.count(JobState.PENDING) > 0) {
      wakeRelays.run();
    }
    Duration patience = sent.trouble() == null ? FOR_OTHERS : FOR_OTHERS_AFTER_TROUBLE;
    long lastProgress = System.nanoTime();
    while (tally.notQueued() > 0 && System.nanoTime() - lastProgress < patience.toNanos()) {
      long before = tally.notQueued();
      tally = poller.next(jobs);
      if (tally.notQueued() < before) {
        lastProgress = System.nanoTime();
      }
    }
    String trouble =
        Objects.requireNonNullElse(
            sent.trouble(), "another relay holds them, and has no confirm yet");
    return new Dispatched(sent.outcomes(), tally, tally.notQueued() == 0 ? null : trouble);
  }
}

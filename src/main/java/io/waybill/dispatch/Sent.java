package io.waybill.dispatch;

import io.waybill.job.JobState;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.ledger.dispatch.Dispatches.Published;
import io.waybill.ledger.submit.Submissions;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What came of one caller's own publishes. A worker's relay may have made others. */
public final class Sent {
  private final Map<String, Long> outcomes = new LinkedHashMap<>();
  private final Progress progress;
  private @Nullable String trouble;
  private @Nullable PublishOutcome last;

  Sent(Progress progress) {
    this.progress = progress;
    List.of("confirmed", "returned", "nacked", "unknown").forEach(word -> outcomes.put(word, 0L));
  }

  /** How many publishes had each outcome. */
  public Map<String, Long> outcomes() {
    return outcomes;
  }

  /** Why some jobs were not queued, if that is known. */
  public @Nullable String trouble() {
    return trouble;
  }

  /** The state of a job that was the only one sent. */
  JobState stateOf(Submissions.Stored job) {
    return last instanceof PublishOutcome.Confirmed
        ? JobState.QUEUED
        : last instanceof PublishOutcome.TooLarge ? JobState.DEAD : job.state();
  }

  void await(CompletableFuture<List<Published>> pass) {
    try {
      add(Blocking.join(pass));
      progress.reached("dispatched", outcomes.values().stream().mapToLong(count -> count).sum());
    } catch (ServerFailure e) {
      failed(e);
    }
  }

  private void add(List<Published> all) {
    for (Published each : all) {
      PublishOutcome outcome = each.outcome();
      last = outcome;
      outcomes.merge(outcome.word(), 1L, Long::sum);
      if (outcome instanceof PublishOutcome.Returned) {
        trouble = "the broker has no route to the queue, and returned them; a worker declares it";
      } else if (outcome instanceof PublishOutcome.Nacked) {
        trouble = "the broker nacked them, as it does when a queue is full";
      } else if (outcome instanceof PublishOutcome.Unknown) {
        trouble = outcome.detail();
      }
    }
  }

  void failed(ServerFailure why) {
    trouble = why.getMessage();
  }
}

package io.waybill.call;

import io.waybill.attempt.Attempt;
import io.waybill.job.Claim;
import io.waybill.job.Wait;
import io.waybill.job.retry.CallWait;
import io.waybill.job.retry.SentToWait;
import io.waybill.ledger.calls.Calls.Past;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A step that wants to make one call, and how long its job has waited for that. */
final class Caller {
  /** A call that only needs its place gets it sooner, so a stop lets a job make its next call. */
  private static final Duration SHORT = Duration.ofMillis(250);

  final Attempt attempt;
  private final UUID callId;
  private final Duration patience;

  /**
   * The wait that the job has come from, unless its call has had a reply. It need not be this call:
   * a request that holds the time is a new one at every run, and must not wait for ever.
   */
  private final Claim.@Nullable Waited waited;

  private int refusals;

  Caller(Attempt attempt, UUID callId, Duration patience) {
    this.attempt = attempt;
    this.callId = callId;
    this.patience = patience;
    waited = attempt.waited();
    refusals = waited == null ? 0 : waited.refusals();
  }

  Past past() {
    return new Past(waited != null, refusals > 0, isOverdue());
  }

  /** Whether the job has come from a wait for a call that it has not made again. */
  boolean hasChangedCall() {
    return waited != null && !waited.call().equals(callId);
  }

  /** Whether the job has waited for the whole of {@code waybill.patience}. */
  boolean isOverdue() {
    return waited != null && waited.time().compareTo(patience) >= 0;
  }

  /** For the error of a job that is overdue. */
  String overdueWords() {
    return "; it has waited for " + Durations.format(patience);
  }

  void noteRefusal() {
    refusals++;
  }

  /** Whether it should go back to its queue, and wait no longer in its thread. */
  boolean mustLeave(long waitingSinceNanos) {
    long waitedNanos = System.nanoTime() - waitingSinceNanos;
    return (attempt.starts().wantsWaitsEnded() && waitedNanos > SHORT.toNanos())
        || waitedNanos > attempt.starts().longestWait().toNanos();
  }

  /** Until the key fires, or the job's patience runs out. */
  SentToWait waitFor(Wait.Kind kind, String key, String why) {
    return waitFor(kind, key, patience, why);
  }

  SentToWait waitFor(Wait.Kind kind, String key, Duration atMost, String why) {
    Duration left = waited == null ? patience : patience.minus(waited.time());
    Wait wait = new Wait(kind, key, Collections.min(List.of(atMost, left)));
    return new SentToWait(
        new CallWait(wait, callId, refusals, waited != null, attempt.hasReply()), why);
  }

  /** With no deadline, since a person has chosen the budget. */
  SentToWait waitForBudget(Wait.Kind kind, String key, String why) {
    return new SentToWait(
        new CallWait(new Wait(kind, key, null), null, 0, false, attempt.hasReply()), why);
  }
}

package io.waybill.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.job.Claim;
import io.waybill.job.Wait;
import io.waybill.job.retry.CallWait;
import io.waybill.job.retry.SentBack;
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
  /** Even a stop allows a wait this short, so that a call which can start at once is still made. */
  private static final Duration SHORT = Duration.ofMillis(250);

  private static final Duration FIRST_LOOK = Duration.ofSeconds(1);

  /**
   * Where the call stands among a step's models.
   *
   * @param index 0 for the first
   * @param hasNext whether another is yet to be asked, so that no probe is waited for
   * @param longestWait in its thread; null if the call is to wait as long as any
   * @param longestAway the longest wait in the ledger. That is for one key, so only a deadline lets
   *     the job see that another of its models has recovered. Null if it has no other
   */
  record Rank(
      int index, boolean hasNext, @Nullable Duration longestWait, @Nullable Duration longestAway) {}

  /** The job has waited for the whole of {@code waybill.patience}. */
  static final class OutOfPatience extends PermanentFailure {
    private static final long serialVersionUID = 1L;

    OutOfPatience(String message) {
      super(message);
    }
  }

  /** The call has waited too long in its thread, and nothing has been sent. */
  static final class StillWaiting extends SentBack {
    private static final long serialVersionUID = 1L;

    StillWaiting(String label) {
      super("it was still waiting for " + label);
    }
  }

  final Attempt attempt;
  final Rank rank;
  private final long startNanos = System.nanoTime();
  private final UUID callId;
  private final Duration patience;

  /**
   * The wait that the job has come from, unless its call has had a reply. It need not be this call:
   * a request that holds the time is a new one at every run, and must not wait for ever.
   */
  private final Claim.@Nullable Waited waited;

  private int refusals;

  Caller(Attempt attempt, UUID callId, Duration patience, Rank rank) {
    this.rank = rank;
    this.attempt = attempt;
    this.callId = callId;
    this.patience = patience;
    waited = attempt.waited();
    refusals = waited == null ? 0 : waited.refusals();
  }

  /**
   * The id under which the call is on record. The ledger counts the refusals of one id together, so
   * each fallback has its own.
   */
  UUID recordedId(Callee callee) {
    return rank.index() == 0
        ? callId
        : UUID.nameUUIDFromBytes((callId + " " + callee.name()).getBytes(UTF_8));
  }

  Past past() {
    // A job that has waited tries a paused model with a probe, and not with its own request.
    return new Past(waited != null || rank.hasNext(), refusals > 0, isOverdue());
  }

  /** Whether the job has come from a wait for a call that it has not made again. */
  boolean hasChangedCall() {
    return waited != null && !waited.call().equals(callId);
  }

  /** Whether the job has waited for the whole of {@code waybill.patience}. */
  boolean isOverdue() {
    return waited != null && waited.time().compareTo(patience) >= 0;
  }

  /** The end of a job that is overdue. */
  OutOfPatience outOfPatience(String why) {
    return new OutOfPatience(why + "; it has waited for " + Durations.format(patience));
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

  /** Whether it should give up its place in the line, and ask the next model. */
  boolean mustMoveOn(long waitingSinceNanos) {
    long now = System.nanoTime();
    Duration longest = rank.longestWait();
    return longest != null
        && now - waitingSinceNanos > SHORT.toNanos()
        && Duration.ofNanos(now - startNanos).compareTo(longest) > 0;
  }

  /** Until the key fires, or the job's patience runs out. */
  SentToWait waitFor(Wait.Kind kind, String key, String why) {
    return waitFor(kind, key, patience, why);
  }

  SentToWait waitFor(Wait.Kind kind, String key, Duration atMost, String why) {
    Duration left = waited == null ? patience : patience.minus(waited.time());
    Wait wait = new Wait(kind, key, Collections.min(List.of(atMost, left, nextLook())));
    return new SentToWait(
        new CallWait(wait, callId, refusals, waited != null, attempt.hasReply()), why);
  }

  /** Patience does not count, since a person has chosen the budget. */
  SentToWait waitForBudget(Wait.Kind kind, String key, String why) {
    // The budgets of a tenant and a group hold for every model.
    Wait wait = new Wait(kind, key, kind == Wait.Kind.BUDGET ? null : rank.longestAway());
    return new SentToWait(new CallWait(wait, null, 0, false, attempt.hasReply()), why);
  }

  /**
   * How long until a job with a fallback wakes to try its models again. Each try repeats its steps,
   * so they get rarer as the outage lasts.
   */
  private Duration nextLook() {
    Duration longest = rank.longestAway();
    if (longest == null) {
      return patience;
    }
    Duration share = waited == null ? Duration.ZERO : waited.time().dividedBy(2);
    return Collections.min(List.of(longest, Collections.max(List.of(share, FIRST_LOOK))));
  }
}

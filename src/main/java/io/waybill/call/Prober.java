package io.waybill.call;

import io.waybill.attempt.Clock;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyShare;
import io.waybill.call.wire.Sending;
import io.waybill.ledger.calls.Calls.Answer;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Past;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether calls to one model get through by sending a one-word request, the probe, so
 * that no job's attempt is spent on that. One probe is out at a time, and its outcome serves every
 * caller that asked before it was sent. A probe that fails pauses the model.
 */
final class Prober {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);
  private static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(10);
  private static final Duration LONGEST_DEADLINE = Duration.ofMinutes(10);

  /** A probe waits so long first, since a job's call that gets through makes it needless. */
  private static final long FOR_A_CALL_MILLIS = 100;

  final TargetLimiter limiter;
  private final CallParts parts;
  private CompletableFuture<Boolean> last = CompletableFuture.completedFuture(true);

  /**
   * What the next probe must show: that a call which started after this time, by the ledger's
   * clock, got through. Null if no probe is pending.
   */
  private @Nullable Long after;

  private volatile @Nullable String answeredPath;
  private volatile long failingSinceNanos;

  Prober(CallParts parts, TargetLimiter limiter) {
    this.parts = parts;
    this.limiter = limiter;
  }

  /** Probes go where calls have got through, and not where one job has asked for the wrong API. */
  void noteAnswer(String path) {
    answeredPath = path;
    failingSinceNanos = 0;
  }

  /** Says whether the probe passed. It is on record under {@code queue}. */
  CompletableFuture<Boolean> sendNow(String path, String queue) {
    return sendUnlessThroughAfter(Long.MAX_VALUE, path, queue);
  }

  /** Says whether any call got through that started after {@code time}, by the ledger's clock. */
  synchronized CompletableFuture<Boolean> sendUnlessThroughAfter(
      long time, String path, String queue) {
    if (after == null) {
      limiter.users.incrementAndGet();
      var soon =
          CompletableFuture.delayedExecutor(
              FOR_A_CALL_MILLIS, TimeUnit.MILLISECONDS, parts.threads());
      last = last.thenApplyAsync(earlier -> run(path, queue), soon);
    }
    after = Math.max(time, Objects.requireNonNullElse(after, 0L));
    return last;
  }

  private boolean run(String path, String queue) {
    try {
      long since = takeQuestion();
      return limiter.calls.status().throughAt() > since
          || send(Objects.requireNonNullElse(answeredPath, path), queue, since);
    } catch (Exception e) {
      LOG.debug("A probe of {} came to nothing", limiter.label(), e);
      return false;
    } finally {
      limiter.users.decrementAndGet();
    }
  }

  private synchronized long takeQuestion() {
    long since = Objects.requireNonNull(after);
    after = null;
    return since;
  }

  private boolean send(String path, String queue, long since) throws Exception {
    // Calls that were out when the model was paused must not each bring another probe.
    if (since != Long.MAX_VALUE && limiter.calls.status().pause() != null) {
      return false;
    }
    Request request = limiter.callee.probe(limiter.target.model(), path);
    Call call = new Call(queue, null, UUID.randomUUID(), request.estimate(), Past.NONE, null);
    Sending sending = parts.connections().prepare(request.post(call.id()));
    sending.giveUpAfter(deadline());
    if (!(limiter.await(null, call, /* first= */ true) instanceof Answer.Go)) {
      return false;
    }
    OutsideCall sent = new OutsideCall(parts, limiter, request, call, JobSpan.NONE);
    ReplyShare memory = new ReplyShare(new Clock());
    try (ReplyRoom room = new ReplyRoom(memory)) {
      sent.send(sending, room);
    } finally {
      memory.end();
      sent.record(null).get();
    }
    if (sent.isThrough()) {
      failingSinceNanos = 0;
      return true;
    }
    failingSinceNanos = failingSinceNanos == 0 ? System.nanoTime() : failingSinceNanos;
    sent.pause();
    return false;
  }

  /** It grows with the pause, since a server may give up loading a model when its client leaves. */
  private Duration deadline() {
    long since = failingSinceNanos;
    long failing = since == 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
    long millis = Math.max(2 * limiter.callee.allowance().probe().toMillis(), failing);
    return Duration.ofMillis(
        Math.min(Math.max(millis, SHORTEST_DEADLINE.toMillis()), LONGEST_DEADLINE.toMillis()));
  }
}

package io.waybill.call;

import io.waybill.attempt.Clock;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyShare;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.wire.Sending;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.runtime.Threads;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks with a word of Waybill's own whether calls to a model get through, so that no job has to.
 */
final class Prober {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);
  private static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(10);
  private static final Duration LONGEST_DEADLINE = Duration.ofMinutes(10);

  private final CallParts parts;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("probe"));

  Prober(CallParts parts) {
    this.parts = parts;
  }

  /** Does nothing while the limiter's last probe is out. */
  void start(TargetLimiter limiter, TargetLimiter.Probe probe) {
    if (limiter.probing.getAndSet(true)) {
      return;
    }
    limiter.users.incrementAndGet();
    boolean ofPause = limiter.standing().isRefusing();
    threads.execute(
        () -> {
          try {
            probe(limiter, probe, ofPause);
          } catch (Exception e) {
            LOG.debug("A probe of {} came to nothing", limiter.callee.label(), e);
          } finally {
            limiter.users.decrementAndGet();
            limiter.probing.set(false);
          }
        });
  }

  void stop() {
    threads.shutdownNow();
  }

  private void probe(TargetLimiter limiter, TargetLimiter.Probe probe, boolean ofPause)
      throws Exception {
    Request request = limiter.callee.probe(limiter.target.model(), probe.path());
    Call call = new Call(probe.queue(), null, UUID.randomUUID(), request.estimate());
    Sending sending = parts.connections().prepare(request.post(call.id()));
    sending.giveUpAfter(deadline(limiter));
    if (!limiter.awaitTurn(null, call, /* first= */ true)) {
      return;
    } else if (ofPause && !limiter.standing().isRefusing()) {
      // A job has ended the pause meanwhile, and a model that rejects probes would be paused again.
      limiter.calls.takeBack(call);
      return;
    }
    OutsideCall sent = new OutsideCall(parts, limiter, request, call, JobSpan.NONE);
    ReplyShare memory = new ReplyShare(new Clock());
    Fault fault = Fault.UNCLEAR;
    try (ReplyRoom room = new ReplyRoom(memory)) {
      fault = sent.send(sending, room).fault();
    } finally {
      memory.end();
      // To a probe, "no such model" is an answer too: the jobs should go and hear it themselves.
      sent.record(fault == Fault.THROUGH || fault == Fault.JOB, null).get();
    }
    switch (fault) {
      case RATE -> sent.slowDown();
      case UNCLEAR -> sent.pause();
      case THROUGH, JOB -> {}
    }
  }

  /** It grows with the pause, since a server may give up loading a model when its client leaves. */
  private static Duration deadline(TargetLimiter limiter) {
    long paused = limiter.standing().isPaused() ? limiter.standing().pausedMillis() : 0;
    long millis = Math.max(2 * limiter.callee.allowance().probe().toMillis(), paused);
    return Duration.ofMillis(
        Math.min(Math.max(millis, SHORTEST_DEADLINE.toMillis()), LONGEST_DEADLINE.toMillis()));
  }
}

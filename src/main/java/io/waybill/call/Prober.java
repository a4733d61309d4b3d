package io.waybill.call;

import io.waybill.attempt.Clock;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyShare;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.wire.Sending;
import io.waybill.ledger.models.Calls.Call;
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

  private final Outside outside;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("probe"));

  Prober(Outside outside) {
    this.outside = outside;
  }

  /** Does nothing while the lane's last probe is out. */
  void start(Lane lane, Lane.Probe probe) {
    if (lane.probing.getAndSet(true)) {
      return;
    }
    lane.users.incrementAndGet();
    threads.execute(
        () -> {
          try {
            probe(lane, probe);
          } catch (Exception e) {
            LOG.debug("A probe of {} came to nothing", lane.callee.label(), e);
          } finally {
            lane.users.decrementAndGet();
            lane.probing.set(false);
          }
        });
  }

  void stop() {
    threads.shutdownNow();
  }

  private void probe(Lane lane, Lane.Probe probe) throws Exception {
    Request request = lane.callee.probe(lane.target.model(), probe.path());
    Call call = new Call(probe.queue(), null, UUID.randomUUID(), request.estimate());
    Sending sending = outside.connections().prepare(request.post(call.id()));
    sending.giveUpAfter(deadline(lane));
    if (!lane.awaitTurn(null, call, /* first= */ true)) {
      return;
    }
    OutsideCall sent = new OutsideCall(outside, lane, request, call, JobSpan.NONE);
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
  private static Duration deadline(Lane lane) {
    long paused = lane.standing().isPaused() ? lane.standing().pausedMillis() : 0;
    long millis = Math.max(2 * lane.callee.allowance().probe().toMillis(), paused);
    return Duration.ofMillis(
        Math.min(Math.max(millis, SHORTEST_DEADLINE.toMillis()), LONGEST_DEADLINE.toMillis()));
  }
}

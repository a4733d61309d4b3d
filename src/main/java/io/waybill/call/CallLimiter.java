package io.waybill.call;

import io.waybill.api.RetryLater;
import io.waybill.ledger.jobs.LiveClaims;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Target;
import io.waybill.runtime.Loop;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a worker's {@link Lane} for each target in use, and runs them all on one thread. */
final class CallLimiter {
  private static final Logger LOG = LoggerFactory.getLogger(CallLimiter.class);
  private static final Duration LOOK = Duration.ofSeconds(2);

  private final Outside outside;
  private final LiveClaims claims;
  private final Map<String, Callee> watched;
  private final Map<Target, Lane> lanes = new ConcurrentHashMap<>();
  private final Set<String> tried = new HashSet<>();
  private final Prober prober;
  private final Loop loop;
  private final long startNanos = System.nanoTime();
  private long lookedNanos = startNanos - LOOK.toNanos();
  private volatile boolean stopped;

  /**
   * {@code watched} are the callees that routes name, whose pauses are tried with no job waiting.
   */
  CallLimiter(Outside outside, LiveClaims claims, Map<String, Callee> watched) {
    this.outside = outside;
    this.claims = claims;
    this.watched = watched;
    this.prober = new Prober(outside);
    this.loop = new Loop("calls", outside.ledger().outage(), this::runOnce);
    loop.start();
  }

  /** The target's lane, which stays until its {@code users} are counted down again. */
  Lane enter(Callee callee, String model) {
    return lanes.compute(
        new Target(callee.name(), model),
        (target, known) -> {
          Lane lane =
              known != null
                  ? known
                  : new Lane(
                      callee,
                      target,
                      new Calls(outside.ledger(), outside.worker(), target, callee.allowance()),
                      loop::wake);
          lane.users.incrementAndGet();
          return lane;
        });
  }

  void stop() {
    stopped = true;
    loop.stop();
    prober.stop();
    lanes
        .values()
        .forEach(lane -> lane.fail(new RetryLater(Duration.ZERO, "the worker stopped first")));
  }

  private Duration runOnce() {
    // Before a heartbeat has succeeded, the ledger may not even exist.
    if (System.nanoTime() - lookedNanos >= LOOK.toNanos() && claims.areKeptAlive()) {
      lookedNanos = System.nanoTime();
      lookForPauses();
    }
    List<Lane> due = new ArrayList<>(lanes.values());
    // Under a limit that they share, none may always come first.
    Collections.shuffle(due);
    long rest = LOOK.toMillis();
    for (Lane lane : due) {
      if (lane.millisUntilDue() <= 0 && !stopped) {
        run(lane);
      }
      rest = Math.min(rest, lane.millisUntilDue());
    }
    return Duration.ofMillis(Math.max(rest, 0));
  }

  private void run(Lane lane) {
    try {
      lane.runOnce()
          .filter(probe -> lane.callee.missing(lane.target.model()).isEmpty())
          .ifPresent(probe -> prober.start(lane, probe));
    } catch (ServerFailure e) {
      LOG.debug("{} could not ask the ledger: {}", lane.callee.label(), e.getMessage());
      lane.fail(e);
    }
  }

  private void lookForPauses() {
    lanes
        .keySet()
        .forEach(
            target -> lanes.computeIfPresent(target, (same, lane) -> lane.isIdle() ? null : lane));
    if (watched.isEmpty()) {
      return;
    }
    for (String name : watched.keySet()) {
      if (!tried.contains(name)) {
        outside.pauses().tryNow(name, Duration.ofNanos(System.nanoTime() - startNanos));
        tried.add(name);
      }
    }
    for (Target target : outside.pauses().toTry(List.copyOf(watched.keySet()))) {
      Callee callee = watched.get(target.name());
      if (callee != null && callee.missing(target.model()).isEmpty()) {
        Lane lane = enter(callee, target.model());
        lane.wake();
        lane.users.decrementAndGet();
      }
    }
  }
}

package io.waybill.call;

import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.workers.LiveClaims;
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

/**
 * Keeps a worker's {@link TargetLimiter} for each target in use, and runs them all on one thread.
 */
final class CallLimiter {
  private static final Logger LOG = LoggerFactory.getLogger(CallLimiter.class);
  private static final Duration LOOK = Duration.ofSeconds(2);

  private final CallParts parts;
  private final LiveClaims claims;
  private final Map<String, Callee> watched;
  private final Map<Target, TargetLimiter> limiters = new ConcurrentHashMap<>();
  private final Set<String> tried = new HashSet<>();
  private final Prober prober;
  private final Loop loop;
  private final long startNanos = System.nanoTime();
  private long lookedNanos = startNanos - LOOK.toNanos();
  private volatile boolean stopped;

  /**
   * {@code watched} are the callees that routes name, whose pauses are tried with no job waiting.
   */
  CallLimiter(CallParts parts, LiveClaims claims, Map<String, Callee> watched) {
    this.parts = parts;
    this.claims = claims;
    this.watched = watched;
    this.prober = new Prober(parts);
    this.loop = new Loop("calls", parts.ledger().outage(), this::runOnce);
    loop.start();
  }

  /** The target's limiter, which stays until its {@code users} are counted down again. */
  TargetLimiter enter(Callee callee, String model) {
    return limiters.compute(
        new Target(callee.name(), model),
        (target, known) -> {
          TargetLimiter limiter =
              known != null
                  ? known
                  : new TargetLimiter(
                      callee,
                      target,
                      new Calls(parts.ledger(), parts.worker(), target, callee.allowance()),
                      loop::wake);
          limiter.users.incrementAndGet();
          return limiter;
        });
  }

  void stop() {
    stopped = true;
    loop.stop();
    prober.stop();
    limiters.values().forEach(limiter -> limiter.fail(new SentBack("the worker stopped first")));
  }

  private Duration runOnce() {
    // Before a heartbeat has succeeded, the ledger may not even exist.
    if (System.nanoTime() - lookedNanos >= LOOK.toNanos() && claims.areKeptAlive()) {
      lookedNanos = System.nanoTime();
      lookForPauses();
    }
    List<TargetLimiter> due = new ArrayList<>(limiters.values());
    // Under a limit that they share, none may always come first.
    Collections.shuffle(due);
    long rest = LOOK.toMillis();
    for (TargetLimiter limiter : due) {
      if (limiter.millisUntilDue() <= 0 && !stopped) {
        run(limiter);
      }
      rest = Math.min(rest, limiter.millisUntilDue());
    }
    return Duration.ofMillis(Math.max(rest, 0));
  }

  private void run(TargetLimiter limiter) {
    try {
      limiter
          .runOnce()
          .filter(probe -> limiter.callee.missing(limiter.target.model()).isEmpty())
          .ifPresent(probe -> prober.start(limiter, probe));
    } catch (ServerFailure e) {
      LOG.debug("{} could not ask the ledger: {}", limiter.callee.label(), e.getMessage());
      limiter.fail(e);
    }
  }

  private void lookForPauses() {
    limiters
        .keySet()
        .forEach(
            target ->
                limiters.computeIfPresent(
                    target, (same, limiter) -> limiter.isIdle() ? null : limiter));
    if (watched.isEmpty()) {
      return;
    }
    for (String name : watched.keySet()) {
      if (!tried.contains(name)) {
        parts.pauses().tryNow(name, Duration.ofNanos(System.nanoTime() - startNanos));
        tried.add(name);
      }
    }
    for (Target target : parts.pauses().toTry(List.copyOf(watched.keySet()))) {
      Callee callee = watched.get(target.name());
      if (callee != null && callee.missing(target.model()).isEmpty()) {
        TargetLimiter limiter = enter(callee, target.model());
        limiter.wake();
        limiter.users.decrementAndGet();
      }
    }
  }
}

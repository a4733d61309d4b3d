package io.waybill.call;

import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.calls.Target;
import io.waybill.runtime.Loop;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
  private final Map<Target, Prober> targets = new ConcurrentHashMap<>();
  private final Loop loop;
  private volatile boolean stopped;

  CallLimiter(CallParts parts) {
    this.parts = parts;
    this.loop = new Loop("calls", parts.ledger().outage(), this::runOnce);
    loop.start();
  }

  /** The target's prober and limiter, which stay until its {@code users} are counted down again. */
  Prober enter(Callee callee, String model) {
    return targets.compute(
        new Target(callee.name(), model),
        (target, known) -> {
          Prober prober = known != null ? known : new Prober(parts, limiter(callee, target));
          prober.limiter.users.incrementAndGet();
          return prober;
        });
  }

  void stop() {
    stopped = true;
    loop.stop();
    targets.values().forEach(each -> each.limiter.fail(new SentBack("the worker stopped first")));
  }

  private TargetLimiter limiter(Callee callee, Target target) {
    Calls calls = new Calls(parts.ledger(), parts.worker(), target, callee.allowance());
    return new TargetLimiter(callee, target, calls, loop::wake);
  }

  private Duration runOnce() {
    List<Prober> due = new ArrayList<>(targets.values());
    // Under a limit that they share, none may always come first.
    Collections.shuffle(due);
    long rest = LOOK.toMillis();
    for (Prober each : due) {
      TargetLimiter limiter = each.limiter;
      if (limiter.millisUntilDue() <= 0 && !stopped) {
        run(limiter);
      } else if (limiter.isIdle()) {
        targets.computeIfPresent(limiter.target, (same, kept) -> limiter.isIdle() ? null : kept);
      }
      rest = Math.min(rest, limiter.millisUntilDue());
    }
    return Duration.ofMillis(Math.max(rest, 0));
  }

  private static void run(TargetLimiter limiter) {
    try {
      limiter.runOnce();
    } catch (ServerFailure e) {
      LOG.debug("{} could not ask the ledger: {}", limiter.label(), e.getMessage());
      limiter.fail(e);
    }
  }
}

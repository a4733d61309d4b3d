package io.waybill.ledger.workers;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The claim tokens that the heartbeat names: each from before its claim until its disposition. */
public final class LiveClaims {
  private final AtomicLong last = new AtomicLong();
  private final Set<Long> live = ConcurrentHashMap.newKeySet();

  private volatile long freshUntilNanos = System.nanoTime();

  /** Whether a claim made now would outlive the next heartbeat. Else its work may be dropped. */
  public boolean areKeptAlive() {
    return System.nanoTime() - freshUntilNanos < 0;
  }

  public void keptAliveUntil(long nanos) {
    freshUntilNanos = nanos;
  }

  public long newToken() {
    long token = last.incrementAndGet();
    live.add(token);
    return token;
  }

  public void drop(long token) {
    live.remove(token);
  }

  public List<Long> snapshot() {
    return List.copyOf(live);
  }
}

package io.waybill.support;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Something broken on purpose. Closing it mends it; closing it again does nothing. */
public final class Fault implements AutoCloseable {
  private final Runnable undo;
  private final AtomicInteger hits = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final CountDownLatch mended = new CountDownLatch(1);

  public Fault(Runnable undo) {
    this.undo = undo;
  }

  Fault() {
    this(() -> {});
  }

  /** How many frames, statements or connections a proxy's fault has caught. */
  public int hits() {
    return hits.get();
  }

  public void awaitHit() {
    Patience.until("the fault to catch something", () -> hits() > 0);
  }

  void hit() {
    hits.incrementAndGet();
  }

  /** Counts a hit if it is the first, for faults that strike once. */
  boolean firstHit() {
    return hits.compareAndSet(0, 1);
  }

  boolean active() {
    return !closed.get();
  }

  void awaitMended() throws InterruptedException {
    mended.await();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try {
        undo.run();
      } finally {
        mended.countDown();
      }
    }
  }
}

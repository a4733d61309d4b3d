package io.waybill.worker;

import io.waybill.broker.Delivery;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A queue's {@code concurrency}, and the deliveries that wait for it. A job is claimed only with a
 * slot, so waiting here costs it nothing.
 */
final class Slots {
  /** How a wait ends. */
  enum Grant {
    SLOT,
    /** It waited so long that the broker's {@code consumer_timeout} is next. */
    OVERDUE,
    /** Its channel is closed or about to be, and the broker takes the message back. */
    NONE
  }

  private record Waiter(Delivery delivery, long sinceNanos, CompletableFuture<Grant> grant) {}

  private final int limit;
  private final Deque<Waiter> waiting = new ArrayDeque<>();
  private int active;
  private int stuck;
  private boolean held;
  private boolean oneMayPass;
  private boolean closed;
  private @Nullable Runnable pacer;
  private int allowed;

  Slots(int limit) {
    this.limit = limit;
  }

  CompletableFuture<Grant> acquire(Delivery delivery) {
    Waiter waiter = new Waiter(delivery, System.nanoTime(), new CompletableFuture<>());
    change(() -> waiting.add(waiter));
    return waiter.grant();
  }

  void release() {
    change(() -> active--);
  }

  /** A thread has outlived its attempt, and keeps a slot until {@link #unstuck()}. */
  synchronized void stuck() {
    stuck++;
  }

  void unstuck() {
    change(() -> stuck--);
  }

  /** While held, no slot is given out. */
  void hold(boolean hold) {
    change(
        () -> {
          held = hold;
          oneMayPass = false;
        });
  }

  /** Gives out one slot in spite of the hold. */
  void letOnePass() {
    change(() -> oneMayPass = true);
  }

  /** From now on a slot also takes an {@link #allow}; {@code wake} is told when one is wanted. */
  synchronized void pace(Runnable wake) {
    pacer = wake;
  }

  /** How many deliveries wait for nothing but an {@link #allow}. */
  synchronized int startable() {
    return (held && !oneMayPass) || closed
        ? 0
        : Math.max(0, Math.min(waiting.size(), limit - active - stuck));
  }

  /** What cannot be used at once is lost, because it would make a burst later. */
  void allow(int starts) {
    change(() -> allowed = starts);
    change(() -> allowed = 0);
  }

  /** Ends every wait, now and from now on. */
  void close() {
    change(() -> closed = true);
  }

  /** Ends the waits of deliveries that have lost their channel, or that began before the limit. */
  void sweep(Duration maxWait) {
    List<Waiter> ended = new ArrayList<>();
    long now = System.nanoTime();
    synchronized (this) {
      waiting.removeIf(
          waiter ->
              (!waiter.delivery().isLive() || now - waiter.sinceNanos() > maxWait.toNanos())
                  && ended.add(waiter));
    }
    ended.forEach(
        waiter -> waiter.grant().complete(waiter.delivery().isLive() ? Grant.OVERDUE : Grant.NONE));
  }

  synchronized int active() {
    return active;
  }

  synchronized int waiting() {
    return waiting.size();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  synchronized boolean isAllStuck() {
    return stuck >= limit;
  }

  /** Grants are completed outside the lock, because the route goes on from them. */
  private void change(Runnable change) {
    synchronized (this) {
      change.run();
    }
    while (true) {
      Waiter next;
      Grant grant;
      synchronized (this) {
        next = waiting.peek();
        if (next == null) {
          return;
        } else if (closed || !next.delivery().isLive()) {
          grant = Grant.NONE;
        } else if ((!held || oneMayPass) && active + stuck < limit) {
          if (pacer != null && allowed-- <= 0) {
            pacer.run();
            return;
          }
          grant = Grant.SLOT;
          active++;
          oneMayPass = false;
        } else {
          return;
        }
        waiting.remove();
      }
      next.grant().complete(grant);
    }
  }
}

package io.waybill.consume;

import io.waybill.broker.consume.Delivery;
import io.waybill.runtime.Memory;
import io.waybill.runtime.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A queue's {@code concurrency}, and the deliveries that wait for it. A job is claimed only with a
 * slot, so waiting here costs it nothing.
 */
public final class Slots {
  /** For the jobs that run, in all queues. */
  private static final Memory RUNNING = Memory.partOfHeap(4);

  private static final Executor WAKER = task -> Threads.named("memory").newThread(task).start();

  /** How a wait ends. */
  sealed interface Grant {}

  record Slot(Memory.Reservation memory) implements Grant {}

  enum Refusal implements Grant {
    /** It waited so long that the broker's {@code consumer_timeout} is next. */
    OVERDUE,
    /** Its channel is closed or about to be, and the broker takes the message back. */
    NONE
  }

  private static final class Waiter {
    final Delivery delivery;
    final long footprint;
    final long sinceNanos = System.nanoTime();
    final CompletableFuture<Grant> grant = new CompletableFuture<>();

    /** Asked for only when all else would let it start. */
    Memory.@Nullable Reservation memory;

    Waiter(Delivery delivery, long footprint) {
      this.delivery = delivery;
      this.footprint = footprint;
    }

    void refuse(Refusal why) {
      if (memory != null) {
        memory.release();
      }
      grant.complete(why);
    }
  }

  /** What gives out the turns of a {@code rate}. */
  interface Pace {
    void turnWanted();

    void turnUnused();
  }

  private final int limit;
  private final BooleanSupplier mayClaim;
  private final Deque<Waiter> waiting = new ArrayDeque<>();
  private int active;
  private int stuck;
  private boolean held;
  private boolean oneMayPass;
  private boolean closed;
  private @Nullable Pace pacer;
  private int allowed;

  Slots(int limit, BooleanSupplier mayClaim) {
    this.mayClaim = mayClaim;
    this.limit = limit;
  }

  CompletableFuture<Grant> acquire(Delivery delivery, long footprint) {
    Waiter waiter = new Waiter(delivery, footprint);
    change(() -> waiting.add(waiter));
    return waiter.grant;
  }

  void release(Slot slot, boolean started) {
    slot.memory().release();
    change(
        () -> {
          active--;
          if (pacer != null && !started) {
            pacer.turnUnused();
          }
        });
  }

  /** A thread has outlived its attempt, and keeps a slot until {@link #unstuck()}. */
  public synchronized void stuck() {
    stuck++;
  }

  public void unstuck() {
    change(() -> stuck--);
  }

  /** While held, no slot is given out. */
  public void hold(boolean hold) {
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

  /** From now on a slot also takes an {@link #allow}. */
  synchronized void pace(Pace pace) {
    pacer = pace;
  }

  /** How many deliveries wait for nothing but an {@link #allow}. */
  synchronized int startable() {
    return !isOpen() || closed || isShortOfMemory()
        ? 0
        : Math.max(0, Math.min(waiting.size(), limit - active - stuck));
  }

  /** Gives back the turns that cannot be used at once, which would make a burst later. */
  int allow(int starts) {
    change(() -> allowed = starts);
    synchronized (this) {
      int left = allowed;
      allowed = 0;
      return left;
    }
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
              (!waiter.delivery.isLive() || now - waiter.sinceNanos > maxWait.toNanos())
                  && ended.add(waiter));
    }
    ended.forEach(
        waiter -> waiter.refuse(waiter.delivery.isLive() ? Refusal.OVERDUE : Refusal.NONE));
    change(() -> {});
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

  private boolean isOpen() {
    return (!held || oneMayPass) && mayClaim.getAsBoolean();
  }

  private boolean isShortOfMemory() {
    Waiter next = waiting.peek();
    return next != null && next.memory != null && !next.memory.granted().isDone();
  }

  /** Grants are completed outside the lock, because the route goes on from them. */
  private void change(Runnable change) {
    synchronized (this) {
      change.run();
    }
    while (true) {
      Waiter next;
      Slot slot = null;
      synchronized (this) {
        next = waiting.peek();
        if (next == null) {
          return;
        } else if (!closed && next.delivery.isLive()) {
          if (!isOpen() || active + stuck >= limit) {
            return;
          }
          Memory.Reservation memory = reserve(next);
          if (!memory.granted().isDone()) {
            return;
          } else if (pacer != null && allowed == 0) {
            // A turn may be a day away, and other queues need the memory meanwhile.
            next.memory = null;
            memory.release();
            pacer.turnWanted();
            return;
          }
          slot = new Slot(memory);
          allowed = Math.max(0, allowed - 1);
          active++;
          oneMayPass = false;
        }
        waiting.remove();
      }
      if (slot == null) {
        next.refuse(Refusal.NONE);
      } else {
        next.grant.complete(slot);
      }
    }
  }

  private Memory.Reservation reserve(Waiter waiter) {
    if (waiter.memory == null) {
      waiter.memory = RUNNING.reserve(waiter.footprint);
      if (!waiter.memory.granted().isDone()) {
        // Not on the releasing thread, which may hold another queue's lock.
        var unused = waiter.memory.granted().thenRunAsync(() -> change(() -> {}), WAKER);
      }
    }
    return waiter.memory;
  }
}

package io.waybill.attempt;

import io.waybill.job.retry.SentBack;
import io.waybill.runtime.Memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that one attempt's large replies take. It stays reserved until the attempt ends,
 * because a reply lives on as the route's body and its result.
 *
 * <p>If the worker's memory for replies is full, every attempt could wait for the others for ever.
 * So one attempt at a time gets the <i>overdraft</i>: it may exceed the limit, and never waits for
 * memory.
 *
 * <p>The others wait until that attempt ends, so they must not hold anything that it needs, such as
 * a pool's thread or a place under {@code maxConcurrent}. A step that might do so sends its job
 * back instead. The job's next attempt on this worker waits for the overdraft before its route
 * starts, when it holds nothing.
 */
public final class ReplyShare {
  private static final long LOOK_MILLIS = 20;

  /** Parsing takes several times a reply's size, so parallel branches take turns at it. */
  final Semaphore reading = new Semaphore(1);

  final Clock clock;
  final ReplyMemory memory;
  private final List<Reservation> counted = new ArrayList<>();
  private @Nullable Reservation overdraft;
  private @Nullable Thread ownThread;
  private long job;
  private boolean ended;
  private volatile boolean goingBack;

  public ReplyShare(Clock clock) {
    this(clock, ReplyMemory.OF_HEAP);
  }

  ReplyShare(Clock clock, ReplyMemory memory) {
    this.clock = clock;
    this.memory = memory;
  }

  /** On the job's own thread, before its route. {@code mustLeave} ends a wait for the overdraft. */
  void begin(long job, BooleanSupplier mustLeave) throws Exception {
    synchronized (this) {
      this.job = job;
      ownThread = Thread.currentThread();
    }
    if (memory.returns(job)) {
      boolean unused = clock.waiting(() -> await(Long.MAX_VALUE, mustLeave));
      throwIfGoingBack();
    }
  }

  /**
   * The attempt waits for a place under {@code maxConcurrent} or a budget, and the calls in those
   * places may be waiting for its memory.
   */
  public synchronized void noteWaitForPlace() {
    if (overdraws()) {
      memory.placeWantedNanos = System.nanoTime();
    }
  }

  public synchronized void end() {
    ended = true;
    counted.forEach(Reservation::release);
    if (overdraft != null) {
      overdraft.release();
    }
  }

  /** Waits until {@code bytes} are reserved. False if the job must go back instead. */
  synchronized boolean reserve(long bytes, boolean isCall) throws InterruptedException {
    long start = System.nanoTime();
    boolean isBranch = !Thread.currentThread().equals(ownThread);
    return await(
        bytes,
        () ->
            System.nanoTime() - start >= memory.longestWait.toNanos()
                && (isBranch
                    || reading.hasQueuedThreads()
                    || (isCall && memory.placeWantedNanos - start > 0)));
  }

  public void throwIfGoingBack() {
    if (goingBack) {
      throw new SentBack("it waits for memory that other jobs' replies hold");
    }
  }

  private synchronized boolean await(long bytes, BooleanSupplier givesUp)
      throws InterruptedException {
    while (!ended) {
      if (goingBack) {
        return false;
      }
      Reservation fitting = memory.heap.tryReserve(bytes);
      if (fitting != null) {
        counted.add(fitting);
        if (!overdraws()) {
          dropOverdraft();
        }
        return true;
      }
      if (overdraft == null) {
        // More than can ever fit, so that what is granted is known to be the overdraft.
        overdraft = memory.heap.reserve(Long.MAX_VALUE);
      }
      if (overdraws()) {
        return true;
      } else if (givesUp.getAsBoolean()) {
        goingBack = true;
        memory.noteGoingBack(job);
        dropOverdraft();
      } else {
        wait(LOOK_MILLIS);
      }
    }
    throw new CancellationException("the attempt ended before its reply was read");
  }

  private boolean overdraws() {
    return overdraft != null && overdraft.granted().isDone();
  }

  private void dropOverdraft() {
    if (overdraft != null) {
      overdraft.release();
      overdraft = null;
    }
  }
}

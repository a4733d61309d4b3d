package io.waybill.attempt;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;

/**
 * The time that counts against an attempt's {@code timeout}. It stands still while a step waits for
 * a limit, unless another branch has a call out: so every call has a deadline.
 */
public final class Clock {
  /** A call that is out. */
  private static final class OpenCall {
    final Runnable abort;
    final LongSupplier slowestNanos;
    final long sentAt;
    boolean queuedAtServer;

    OpenCall(Runnable abort, LongSupplier slowestNanos, long sentAt) {
      this.abort = abort;
      this.slowestNanos = slowestNanos;
      this.sentAt = sentAt;
    }
  }

  private final Map<Thread, OpenCall> openCalls = new HashMap<>(0);
  private int waits;
  private int running;
  private long stoppedAt;
  private long skipped;
  private long restartedAt = System.nanoTime();
  private boolean aborted;

  /** Runs {@code wait} with the clock stopped. */
  public <T> T waiting(Callable<T> wait) throws Exception {
    OpenCall own;
    synchronized (this) {
      own = openCalls.get(Thread.currentThread());
      count(1, own == null ? 0 : -1);
    }
    try {
      return wait.call();
    } finally {
      count(-1, own == null ? 0 : 1);
    }
  }

  /** Waits for the ledger with the clock stopped, since an outage is no overrun of the route. */
  public <T> T await(Future<T> answer) throws Exception {
    return answer.isDone() ? answer.get() : waiting(answer::get);
  }

  /**
   * Runs {@code call} with the clock running.
   *
   * @param abort ends the call from another thread, at a timeout or a forced stop
   * @param slowestNanos how long the slowest of the server's latest replies took
   */
  public <T> T calling(Runnable abort, LongSupplier slowestNanos, Callable<T> call)
      throws Exception {
    OpenCall open;
    synchronized (this) {
      open = new OpenCall(abort, slowestNanos, nanoTime());
      openCalls.put(Thread.currentThread(), open);
      count(0, 1);
      if (aborted) {
        abort.run();
      }
    }
    try {
      return call.call();
    } finally {
      synchronized (this) {
        openCalls.remove(Thread.currentThread());
        skipped += open.queuedAtServer ? Math.max(0, nanoTime() - open.sentAt) : 0;
        count(0, -1);
      }
    }
  }

  /** The time so far no longer counts. */
  public synchronized void restart() {
    restartedAt = nanoTime();
  }

  synchronized long nanoTime() {
    return (isStopped() ? stoppedAt : System.nanoTime()) - skipped;
  }

  /**
   * Whether the attempt has used up its {@code limit}.
   *
   * <p>A server that runs one call at a time keeps the others in its own queue, and a job should
   * not time out for that. So if the server's recent replies took half of the limit or more, an
   * open call may overrun by as long as the slowest of them, and its time then does not count.
   */
  boolean isOverrun(long start, long limit) {
    // Every running job is asked ten times a second, and most are too young to need the lock.
    return System.nanoTime() - start >= limit / 2 && isOverrunNow(start, limit);
  }

  private synchronized boolean isOverrunNow(long start, long limit) {
    long now = nanoTime();
    boolean excused = false;
    // Also before the limit, or a reply that came just in time would leave the route none.
    for (OpenCall open : openCalls.values()) {
      long slowest = open.slowestNanos.getAsLong();
      long age = now - open.sentAt;
      if (Math.min(age, slowest) >= limit / 2 && age < slowest + limit) {
        open.queuedAtServer = true;
        excused = true;
      }
    }
    return Math.min(now - start, now - restartedAt) > limit && !excused;
  }

  /** Ends the calls that are out, and any that follow. */
  void abort() {
    List<OpenCall> out;
    synchronized (this) {
      aborted = true;
      out = List.copyOf(openCalls.values());
    }
    out.forEach(open -> open.abort.run());
  }

  synchronized boolean isAborted() {
    return aborted;
  }

  private boolean isStopped() {
    return waits > 0 && running == 0;
  }

  private synchronized void count(int moreWaits, int moreRunning) {
    long now = System.nanoTime();
    skipped += isStopped() ? now - stoppedAt : 0;
    stoppedAt = now;
    waits += moreWaits;
    running += moreRunning;
  }
}

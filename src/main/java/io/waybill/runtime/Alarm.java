package io.waybill.runtime;

import java.time.Duration;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Runs a quick action after a time. One thread serves every alarm, and ends when none is set, so
 * that it keeps no bundle that was removed.
 */
public final class Alarm implements Delayed {
  private static final DelayQueue<Alarm> SET = new DelayQueue<>();
  private static final ThreadFactory TIMERS = Threads.shared("timer");
  private static boolean timerRuns;

  private final Runnable action;
  private volatile long dueNanos;

  /** {@code action} must not block: every other alarm would wait for it. */
  public Alarm(Runnable action) {
    this.action = action;
  }

  /** Replaces any earlier setting. */
  public synchronized void set(Duration delay) {
    cancel();
    dueNanos = System.nanoTime() + delay.toNanos();
    SET.add(this);
    startTimer();
  }

  void cancel() {
    SET.remove(this);
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    return Long.signum(dueNanos - ((Alarm) other).dueNanos);
  }

  private static synchronized void startTimer() {
    if (!timerRuns) {
      TIMERS.newThread(Alarm::keepTime).start();
      timerRuns = true;
    }
  }

  private static synchronized boolean endsIfUnused() {
    timerRuns = !SET.isEmpty();
    return !timerRuns;
  }

  private static void keepTime() {
    try {
      while (true) {
        Alarm due = SET.poll(1, TimeUnit.SECONDS);
        if (due != null) {
          due.action.run();
        } else if (endsIfUnused()) {
          return;
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      died(e);
    }
  }

  /** An alarm may have been lost. The others are still needed, to give up the jobs in order. */
  private static void died(Throwable cause) {
    synchronized (Alarm.class) {
      timerRuns = false;
    }
    try {
      Halt.ifOutOfMemory(cause);
    } finally {
      Halt.everyWorker("its timer thread died");
      startTimer();
    }
  }
}

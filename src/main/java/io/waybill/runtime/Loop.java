package io.waybill.runtime;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls a background service's {@code runOnce}, which answers how long to rest. */
public final class Loop {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_OUTAGE = Duration.ofMillis(500);
  private static final Duration AFTER_BUG = Duration.ofSeconds(5);
  private static final long STOP_MILLIS = 3000;

  private final Thread thread;
  private final String death;
  private final Outage outage;
  private final Supplier<Duration> runOnce;
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean stopped;
  private volatile boolean lastRunWanted;

  /** A {@link ServerFailure} from {@code runOnce} is reported to {@code outage}. */
  public Loop(String name, Outage outage, Supplier<Duration> runOnce) {
    // Made now, because there may be no memory for it then.
    this.death = "its " + name + " thread died";
    this.outage = outage;
    this.runOnce = runOnce;
    this.thread = Threads.named(name).newThread(this::run);
  }

  public void start() {
    thread.start();
  }

  /** Cuts the rest short. */
  public void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  /** Lets the current run finish, unless a server holds it up. */
  public void stop() {
    stopped = true;
    wakeUps.release();
    try {
      thread.join(STOP_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  /** Like {@link #stop()}, with one more run that starts after this call. */
  public void finish() {
    lastRunWanted = true;
    stop();
  }

  private void run() {
    try {
      while (!stopped) {
        if (wakeUps.tryAcquire(runSafely().toNanos(), TimeUnit.NANOSECONDS)) {
          wakeUps.drainPermits();
        }
      }
      if (lastRunWanted) {
        runSafely();
      }
    } catch (InterruptedException e) {
      LOG.debug("{} was interrupted", thread.getName());
    } finally {
      if (!stopped) {
        Halt.everyWorker(death);
      }
      outage.ended();
    }
  }

  private Duration runSafely() {
    try {
      Duration rest = runOnce.get();
      outage.ended();
      return rest;
    } catch (ServerFailure e) {
      Halt.ifOutOfMemory(e);
      if (!stopped) {
        outage.began(String.valueOf(e.getMessage()));
      }
      return AFTER_OUTAGE;
    } catch (RuntimeException | Error e) {
      Halt.ifOutOfMemory(e);
      if (!stopped) {
        LOG.error("{} failed, and will try again", thread.getName(), e);
      }
      return AFTER_BUG;
    }
  }
}

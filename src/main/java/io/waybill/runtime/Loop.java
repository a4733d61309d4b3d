package io.waybill.runtime;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a background service's {@code runOnce}, which answers how long to rest. It holds a thread
 * only during a run, and a run that hangs holds up no other loop.
 */
public final class Loop {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_OUTAGE = Duration.ofMillis(500);
  private static final Duration AFTER_BUG = Duration.ofSeconds(5);
  private static final long STOP_MILLIS = 3000;
  private static final SharedThreads THREADS = new SharedThreads();

  private final String name;
  private final String death;
  private final Outage outage;
  private final Supplier<Duration> runOnce;
  private final Executor threads;
  private final Outage.LoopIdentity identity = new Outage.LoopIdentity();
  private final Alarm endOfRest = new Alarm(this::wake);
  private final CountDownLatch ended = new CountDownLatch(1);
  private boolean started;
  private boolean resting;
  private @Nullable Thread thread;
  private volatile boolean woken;
  private volatile boolean stopped;
  private volatile boolean lastRunWanted;

  /** A {@link ServerFailure} from {@code runOnce} is reported to {@code outage}. */
  public Loop(String name, Outage outage, Supplier<Duration> runOnce) {
    this.name = name;
    // Made now, because there may be no memory for it then.
    this.death = "its " + name + " thread died";
    this.outage = outage;
    this.runOnce = runOnce;
    this.threads = THREADS.named(name);
  }

  public synchronized void start() {
    started = true;
    threads.execute(this::run);
  }

  /** Cuts the rest short. */
  public void wake() {
    if (!woken) {
      rouse();
    }
  }

  /** Lets the current run finish, unless a server holds it up. */
  public void stop() {
    synchronized (this) {
      stopped = true;
      if (!started) {
        return;
      }
      rouse();
    }
    try {
      if (ended.await(STOP_MILLIS, TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (this) {
      if (thread != null) {
        thread.interrupt();
      }
    }
  }

  /** Like {@link #stop()}, with one more run that starts after this call. */
  public void finish() {
    lastRunWanted = true;
    stop();
  }

  boolean hasEnded() {
    return ended.getCount() == 0;
  }

  private synchronized void rouse() {
    if (resting) {
      threads.execute(this::run);
      resting = false;
    }
    woken = true;
  }

  private void run() {
    boolean rests = false;
    try {
      begin();
      while (!stopped && !rests) {
        woken = false;
        rests = rest(runSafely());
      }
      if (!rests && lastRunWanted) {
        runSafely();
      }
    } finally {
      if (!rests) {
        end();
      }
      identity.leaveThread();
    }
  }

  private synchronized void begin() {
    thread = Thread.currentThread();
    identity.enterThread();
    endOfRest.cancel();
  }

  /** Gives up the thread, unless the next run is due already. */
  private synchronized boolean rest(Duration length) {
    if (woken || stopped || length.isZero() || length.isNegative()) {
      // A stray interrupt would fail each of the runs that follow.
      var unused = Thread.interrupted();
      return false;
    }
    endOfRest.set(length);
    thread = null;
    resting = true;
    return true;
  }

  private void end() {
    synchronized (this) {
      thread = null;
    }
    try {
      if (!stopped) {
        Halt.everyWorker(death);
      }
      outage.ended();
    } finally {
      identity.end();
      ended.countDown();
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
        LOG.error("The {} loop failed, and will try again", name, e);
      }
      return AFTER_BUG;
    }
  }
}

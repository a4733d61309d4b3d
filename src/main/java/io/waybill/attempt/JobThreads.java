package io.waybill.attempt;

import io.opentelemetry.context.Scope;
import io.waybill.job.Claim;
import io.waybill.job.retry.SentBack;
import io.waybill.runtime.Halt;
import io.waybill.runtime.SharedThreads;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs the user's code for one queue, each piece under a time limit. */
public final class JobThreads {
  /** An orderly stop ran out of grace. It is no failure of the job. */
  public static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Stopped() {
      super("the worker stopped", null, false, false);
    }
  }

  /**
   * Carries what the user's code threw, and not as a cause: Camel stops a route that meets an
   * InterruptedException, and both Camel and futures call an exception's own methods.
   */
  public static final class Threw extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public final Throwable thrown;

    Threw(Throwable thrown) {
      super(thrown.getClass().getName(), null, false, false);
      this.thrown = thrown;
    }
  }

  /** For all queues: a pool for each would hold threads for jobs that never block. */
  private static final SharedThreads THREADS = new SharedThreads();

  private final AtomicInteger stuck = new AtomicInteger();
  private final Executor threads;
  private final Set<Run<?>> runs = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  public JobThreads(String queue, boolean virtual) {
    this((virtual ? SharedThreads.virtual() : THREADS).named(queue));
  }

  JobThreads(Executor threads) {
    this.threads = threads;
  }

  /**
   * Completes once: with what {@code code} returns or throws, or when it is cut short. A job that
   * gets no thread, as when others never leave the carriers of virtual threads, is sent back.
   */
  public <T> CompletableFuture<T> run(Attempt attempt, Duration limit, Callable<T> code) {
    return start(new Run<>(attempt, limit, attempt.starts().longestWait(), code), threads);
  }

  /** The same, but it waits for a thread of {@code line} for as long as that takes. */
  public <T> CompletableFuture<T> run(
      Attempt attempt, Duration limit, Callable<T> code, Executor line) {
    return start(new Run<>(attempt, limit, Durations.LONGEST, code), line);
  }

  private <T> CompletableFuture<T> start(Run<T> run, Executor where) {
    runs.add(run);
    if (stopped) {
      // The stop has handed back what it found, and this came after.
      run.cutShort(new SentBack("the worker stopped first"));
    } else {
      where.execute(run);
    }
    return run.outcome;
  }

  /** The threads themselves, for a line to run on. */
  public Executor executor() {
    return threads;
  }

  /** How many threads have outlived their attempts. */
  public int stuck() {
    return stuck.get();
  }

  /** Interrupts whatever has overrun its limit. */
  public void sweep() {
    for (Run<?> run : runs) {
      if (run.thread == null) {
        if (System.nanoTime() - run.giveUpNanos >= 0) {
          run.cutShort(new SentBack("the worker had no thread for it"));
        }
      } else if (run.attempt.clock().isOverrun(run.startNanos, run.limit.toNanos())) {
        // A job that has been sent back goes back, however long its other branches take.
        SentBack sentBack = run.attempt.scope().sentBack();
        run.cutShort(
            sentBack != null
                ? sentBack.ending()
                : new TimeoutException(
                    "the attempt overran its timeout of " + Durations.format(run.limit)));
      }
    }
  }

  /** Interrupts whatever still runs, and returns those claims. */
  public List<Claim> stop() {
    stopped = true;
    List<Claim> cut = new ArrayList<>();
    for (Run<?> run : runs) {
      if (run.cutShort(new Stopped())) {
        cut.add(run.attempt.claim());
      }
    }
    return cut;
  }

  private final class Run<T> implements Runnable {
    final Attempt attempt;
    final Duration limit;
    final long giveUpNanos;
    final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Callable<T> code;
    volatile long startNanos;
    volatile @Nullable Thread thread;

    Run(Attempt attempt, Duration limit, Duration forThread, Callable<T> code) {
      this.attempt = attempt;
      this.limit = limit;
      this.giveUpNanos = System.nanoTime() + forThread.toNanos();
      this.code = code;
    }

    @Override
    @SuppressWarnings("try")
    public void run() {
      synchronized (this) {
        if (!runs.contains(this)) {
          return;
        }
        startNanos = attempt.clock().nanoTime();
        thread = Thread.currentThread();
      }
      Runnable report;
      try (Scope unused = attempt.span().enter()) {
        T value = code.call();
        report = () -> outcome.complete(value);
      } catch (Throwable thrown) {
        Halt.ifOutOfMemory(thrown);
        report = () -> outcome.completeExceptionally(new Threw(thrown));
      }
      boolean inTime;
      synchronized (this) {
        thread = null;
        inTime = runs.remove(this);
      }
      // The worker route goes on in this thread, and must not inherit the step's interrupt.
      var unused = Thread.interrupted();
      if (inTime) {
        report.run();
      } else {
        stuck.decrementAndGet();
      }
    }

    boolean cutShort(Exception why) {
      synchronized (this) {
        if (!runs.remove(this)) {
          return false;
        }
        attempt.noteCutShort();
        if (thread != null) {
          stuck.incrementAndGet();
          thread.interrupt();
        }
      }
      attempt.abort();
      if (why instanceof TimeoutException) {
        var unused =
            attempt
                .timeoutExcuse()
                .thenAccept(
                    excuse ->
                        outcome.completeExceptionally(excuse.isPresent() ? excuse.get() : why));
      } else {
        outcome.completeExceptionally(why);
      }
      return true;
    }
  }
}

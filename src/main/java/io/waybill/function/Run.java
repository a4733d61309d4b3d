package io.waybill.function;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Batched;
import io.waybill.job.Wait;
import io.waybill.job.retry.SentBack;
import io.waybill.job.retry.SentToWait;
import io.waybill.ledger.waits.ParkingLedger.Begun;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls that one run of a function has open, on all of its threads, and the end of that run. It
 * ends when the function returns, at its first failure, or after a moment with only waits open.
 */
final class Run {
  private static final long MOMENT = TimeUnit.MILLISECONDS.toNanos(50);

  /** Another of the function's threads may be on its way to a step. */
  private static final long MOMENT_WITH_THREADS = TimeUnit.MILLISECONDS.toNanos(500);

  /** While steps keep a job from parking, its waits are looked at this often. */
  private static final long LOOK = TimeUnit.SECONDS.toNanos(1);

  /**
   * The flag is set when the function's own code makes a thread. It is a class of the JDK, so that
   * no thread keeps a bundle loaded.
   */
  private static final ThreadLocal<@Nullable AtomicBoolean> MAKES_THREADS =
      new InheritableThreadLocal<>() {
        @Override
        protected @Nullable AtomicBoolean childValue(@Nullable AtomicBoolean flag) {
          if (flag != null) {
            flag.set(true);
          }
          return null;
        }
      };

  /** What a call waits for. */
  sealed interface Awaited {}

  /** {@code left} is the time from the look at it to its deadline. */
  record InLedger(Begun begun, @Nullable Duration left, long lookedAt) implements Awaited {}

  record InBatch(String model, Batched call) implements Awaited {}

  private final Attempt attempt;
  private final Thread main = Thread.currentThread();
  private final AtomicBoolean hasThreads = new AtomicBoolean();

  /** Each thread's innermost. */
  private final Map<Thread, Call> open = new HashMap<>(2);

  /** Once the run is over, those that it has abandoned stay here. */
  private final Map<Call, Awaited> waiting = new LinkedHashMap<>(0);

  private @Nullable Idleness elsewhere;

  /** The open calls that are not waiting. */
  private int busy;

  private long changedAt;
  private boolean over;

  /** Whether the function's own thread has learned that the run is over. */
  private boolean mainWasTold;

  private @Nullable SentBack sentBack;
  private boolean parks;

  /** On the function's own thread. */
  Run(Attempt attempt) {
    this.attempt = attempt;
  }

  /** Just before the function. It must be followed by {@link #end}. */
  void start() {
    MAKES_THREADS.set(hasThreads);
    attempt.whenCutShort(this::interruptOthers);
  }

  /** One call of the function's on its job. */
  final class Call implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final @Nullable Call outer = open.get(thread);
    private boolean innerAbandoned;

    boolean isInsideStep() {
      return outer != null;
    }

    /**
     * Whether a call inside this step was abandoned. If the step's code returns all the same, its
     * output is made up.
     */
    boolean hasAbandonedCall() {
      return innerAbandoned;
    }

    /** Whether only the function itself can have interrupted it, as it does the loser of a race. */
    boolean canBeCancelled() {
      return !thread.equals(main) && !attempt.isCutShort();
    }

    /** Returns when it is time to look at the wait again, and throws if the job parks instead. */
    void await(Awaited awaited) throws InterruptedException {
      synchronized (Run.this) {
        if (waiting.put(this, awaited) == null) {
          count(-1);
        }
        long lookAt = System.nanoTime() + LOOK;
        if (awaited instanceof InLedger wait && wait.left() != null) {
          lookAt = wait.lookedAt() + Math.min(LOOK, wait.left().toNanos());
        }
        while (!isOver()) {
          long now = System.nanoTime();
          long moment = hasThreads.get() && elsewhere == null ? MOMENT_WITH_THREADS : MOMENT;
          long untilParking = busy > 0 ? moment : changedAt + moment - now;
          if (untilParking <= 0 && isIdle()) {
            parks = true;
            stop();
          } else if (lookAt - now <= 0) {
            return;
          } else {
            TimeUnit.NANOSECONDS.timedWait(
                Run.this, Math.min(lookAt - now, untilParking > 0 ? untilParking : moment));
          }
        }
        throw abandon();
      }
    }

    /** Its wait is over. */
    void goOn() {
      synchronized (Run.this) {
        if (waiting.containsKey(this)) {
          if (isOver()) {
            throw abandon();
          }
          waiting.remove(this);
          count(1);
        }
      }
    }

    /** Ends the run, unless it has a reason to end already. The caller throws what this gives. */
    Abandoned end(SentBack why) {
      synchronized (Run.this) {
        if (sentBack == null && !parks) {
          sentBack = why;
          if (!(why instanceof RunFailed) && !isForBudget(why)) {
            // Calls that wait for their places must not keep a job that is going back.
            attempt.scope().note(why);
          }
        }
        stop();
        return abandon();
      }
    }

    Abandoned abandon() {
      synchronized (Run.this) {
        for (Call around = outer; around != null; around = around.outer) {
          around.innerAbandoned = true;
        }
        mainWasTold |= thread.equals(main);
        return new Abandoned();
      }
    }

    @Override
    public void close() {
      synchronized (Run.this) {
        open.compute(thread, (same, own) -> outer);
        Awaited awaited = over ? waiting.get(this) : waiting.remove(this);
        count(awaited == null ? -1 : 0);
        if (outer == null && thread.equals(main)) {
          MAKES_THREADS.set(hasThreads);
        }
      }
    }
  }

  /** For a function in another process, of which no thread here shows whether it is busy. */
  synchronized void parkOnlyIf(Idleness idleness) {
    elsewhere = idleness;
  }

  /** Makes this thread's calls as if it ran that step. */
  <T> T inside(Call step, Supplier<T> calls) {
    synchronized (this) {
      open.put(Thread.currentThread(), step);
    }
    try {
      return calls.get();
    } finally {
      synchronized (this) {
        open.remove(Thread.currentThread());
      }
    }
  }

  /** A step that is open may still make calls of its own, since it must finish. */
  synchronized Call begin() {
    Call call = new Call();
    if (call.outer == null ? isOver() : call.outer.innerAbandoned) {
      throw call.abandon();
    }
    open.put(call.thread, call);
    count(1);
    if (call.thread.equals(main)) {
      // A thread that a step or the ledger makes is not the function's.
      MAKES_THREADS.set(null);
    } else {
      hasThreads.set(true);
    }
    return call;
  }

  /**
   * Once the function has returned or thrown. It drops the open waits, and lets the open steps
   * finish. It throws what has ended the run, or else gives what the job parks for, if anything.
   */
  synchronized List<Awaited> end() throws InterruptedException {
    MAKES_THREADS.remove();
    mainWasTold = true;
    stop();
    if (!attempt.isCutShort()) {
      // Clears an interrupt that came from stop(), or from the function's own code.
      var unused = Thread.interrupted();
    }
    while (busy > 0) {
      wait();
    }
    if (isForBudget(sentBack) && waiting.values().stream().anyMatch(InBatch.class::isInstance)) {
      // Their estimates may be what fills the budget, and would fill it again at every run.
      parks = true;
    } else if (sentBack != null) {
      throw sentBack;
    }
    if (attempt.isOver()) {
      attempt.scope().throwIfSentBack();
      throw new SentBack("the job was cancelled, or its claim had lapsed");
    }
    return parks ? List.copyOf(waiting.values()) : List.of();
  }

  private static boolean isForBudget(@Nullable SentBack why) {
    return why instanceof SentToWait sent
        && (sent.kind() == Wait.Kind.BUDGET || sent.kind() == Wait.Kind.MODEL_BUDGET);
  }

  private synchronized void interruptOthers() {
    over = true;
    open.keySet().stream().filter(thread -> !thread.equals(main)).forEach(Thread::interrupt);
  }

  private boolean isOver() {
    return over || attempt.isOver();
  }

  private boolean isIdle() {
    return elsewhere == null
        ? open.containsKey(main) || main.getState() != Thread.State.RUNNABLE
        : elsewhere.isIdle(changedAt, waiting.size());
  }

  private void count(int more) {
    busy += more;
    changedAt = System.nanoTime();
    if (over && busy == 0) {
      stop();
    }
  }

  private void stop() {
    over = true;
    notifyAll();
    if (busy == 0 && !mainWasTold && !open.containsKey(main)) {
      // It may wait for something that an abandoned thread would have done.
      mainWasTold = true;
      main.interrupt();
    }
  }
}

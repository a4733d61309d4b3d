package io.waybill.consume;

import io.waybill.attempt.Attempt;
import io.waybill.broker.consume.Delivery;
import io.waybill.job.Priority;
import io.waybill.job.worker.Rate;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.queues.QueueStarts;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Memory;
import io.waybill.runtime.TwoToOne;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a queue's next job may start in this process, and keeps the deliveries that wait
 * for that. A job is claimed only with a slot from here, so waiting costs it nothing.
 */
final class StartLimiter implements Attempt.Starts {
  private static final Logger LOG = LoggerFactory.getLogger(StartLimiter.class);

  /** For the jobs that run, in all queues. */
  private static final Memory RUNNING = Memory.partOfHeap(4);

  /** At a high rate, one statement takes several starts. */
  private static final Duration BETWEEN_TAKES = Duration.ofMillis(5);

  /** A stop that takes longer gives the waiting jobs to other workers through the ledger. */
  private static final Duration SHORT_STOP = Duration.ofSeconds(3);

  /** How a wait ends. */
  sealed interface Grant {}

  record Slot(Memory.Reservation memory) implements Grant {}

  enum Refusal implements Grant {
    /** It waited so long that the broker's {@code consumer_timeout} is next. */
    OVERDUE,
    /** Its channel is closed or about to be, and the broker takes the message back. */
    NONE
  }

  private final WorkerParts worker;
  private final IntSupplier stuckThreads;
  private final TwoToOne<StartRequest> waiting = new TwoToOne<>();
  private final Set<Supplier<Optional<String>>> troubles = new HashSet<>();
  private volatile WorkerOptions options;
  private volatile @Nullable Loop rateLoop;
  private int active;
  private int takenStarts;
  private int unusedStarts;
  private volatile long nextStartNanos = System.nanoTime();
  private boolean paused;
  private boolean closed;
  private long closedNanos = System.nanoTime();
  private boolean abandoned;

  /** {@code stuckThreads} have outlived their attempts, and each keeps a slot. */
  StartLimiter(WorkerOptions options, WorkerParts worker, IntSupplier stuckThreads) {
    this.options = options;
    this.worker = worker;
    this.stuckThreads = stuckThreads;
  }

  /** Begins to take starts under the queue's {@code rate}. Call it again when that changes. */
  void start() {
    Optional.ofNullable(rateLoop).ifPresent(Loop::stop);
    Rate rate = options.rate();
    if (rate == null) {
      change(() -> rateLoop = null);
      return;
    }
    QueueStarts shared = new QueueStarts(worker.ledger(), options.queue(), rate);
    Loop loop =
        new Loop("rate-" + options.queue(), worker.ledger().outage(), () -> takeStarts(shared));
    rateLoop = loop;
    nextStartNanos = System.nanoTime();
    loop.start();
  }

  WorkerOptions options() {
    return options;
  }

  /** Changes the options of a remote queue, as its processes come and go. */
  void follow(UnaryOperator<WorkerOptions> next) {
    change(
        () -> {
          closedNanos = takesNone() ? closedNanos : System.nanoTime();
          options = next.apply(options);
        });
  }

  /** Ends every wait, now and from now on, whatever still runs. */
  void abandon() {
    change(() -> abandoned = true);
    close();
  }

  /** No job starts from now on. The waits end with the last job that runs. */
  void close() {
    change(
        () -> {
          closedNanos = takesNone() ? closedNanos : System.nanoTime();
          closed = true;
        });
    Optional.ofNullable(rateLoop).ifPresent(Loop::stop);
  }

  CompletableFuture<Grant> acquire(Delivery delivery, long footprint) {
    StartRequest request = new StartRequest(delivery, footprint);
    change(
        () -> {
          StartRequest first = waiting.peek();
          waiting.add(request, delivery.priority() == Priority.HIGH);
          // Only the first in line may hold memory, or the one that passed it could wait for ever.
          if (first != null && !first.equals(waiting.peek())) {
            first.releaseMemory();
          }
        });
    return request.grant;
  }

  void release(Slot slot, boolean started) {
    slot.memory().release();
    change(
        () -> {
          active--;
          if (rateLoop != null && !started) {
            unusedStarts++;
            rateLoop.wake();
          }
        });
  }

  /** Takes what the ledger has just said of the queue, and answers whether that is news. */
  boolean setPaused(boolean now) {
    boolean news;
    synchronized (this) {
      news = paused != now;
      paused = now;
    }
    change(() -> {});
    if (news) {
      LOG.info("queue={} is {}", options.queue(), now ? "paused" : "resumed");
    }
    return news;
  }

  @Override
  public synchronized void stopWhile(Supplier<Optional<String>> trouble) {
    troubles.add(trouble);
  }

  @Override
  public synchronized boolean isLeaving() {
    return paused || closed;
  }

  @Override
  public synchronized boolean wantsWaitsEnded() {
    return paused || (closed && isStoppingSlowly());
  }

  /** The delivery may have waited for a slot already, and the attempt is still to come. */
  @Override
  public Duration longestWait() {
    return worker.maxWait().dividedBy(2);
  }

  /** Looks again at what changes by itself, and says whether the queue should be consumed. */
  boolean review(boolean giveUpWaiting) {
    List<StartRequest> ended = new ArrayList<>();
    long overdue = System.nanoTime() - (giveUpWaiting ? 0 : worker.maxWait().toNanos());
    change(
        () -> {
          troubles.removeIf(trouble -> trouble.get().isEmpty());
          waiting.removeIf(
              each ->
                  (!each.delivery.isLive() || each.sinceNanos - overdue < 0) && ended.add(each));
        });
    ended.forEach(each -> each.refuse(each.delivery.isLive() ? Refusal.OVERDUE : Refusal.NONE));
    synchronized (this) {
      return isWorking();
    }
  }

  synchronized int active() {
    return active;
  }

  synchronized int waiting() {
    return waiting.size();
  }

  synchronized boolean isStoppingSlowly() {
    return takesNone() && System.nanoTime() - closedNanos > SHORT_STOP.toNanos();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Whether a pause, a step's trouble or a lack of slots is why there may be no consumer. */
  synchronized boolean isLimited() {
    return paused || !troubles.isEmpty() || options.prefetch() == 0;
  }

  synchronized Optional<String> trouble() {
    return paused
        ? Optional.empty()
        : troubles.stream().map(Supplier::get).flatMap(Optional::stream).sorted().findFirst();
  }

  boolean isAllStuck() {
    return stuckThreads.getAsInt() >= Math.max(1, options.concurrency());
  }

  private boolean takesNone() {
    return closed || options.prefetch() == 0;
  }

  private boolean isWorking() {
    return !closed && !isLimited() && worker.claims().areKeptAlive() && !isAllStuck();
  }

  /** How many jobs may start now, memory and the rate aside. */
  private int room() {
    return isWorking() ? options.concurrency() - active - stuckThreads.getAsInt() : 0;
  }

  /** Grants are completed outside the lock, because the route goes on from them. */
  private void change(Runnable change) {
    synchronized (this) {
      change.run();
    }
    while (true) {
      StartRequest next;
      Slot slot = null;
      synchronized (this) {
        next = waiting.peek();
        if (next == null) {
          return;
        }
        boolean over = abandoned || (closed && active == 0) || !next.delivery.isLive();
        if (!over && (slot = trySlot(next)) == null) {
          return;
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

  private @Nullable Slot trySlot(StartRequest next) {
    if (room() <= 0) {
      // It may wait long, and other queues need the memory meanwhile.
      next.releaseMemory();
      return null;
    }
    Memory.Reservation memory = next.reserve();
    if (!memory.granted().isDone()) {
      return null;
    } else if (rateLoop != null) {
      if (takenStarts == 0) {
        // Kept for a start that is due, or it would never have both at once.
        if (System.nanoTime() - nextStartNanos < 0) {
          next.releaseMemory();
        }
        rateLoop.wake();
        return null;
      }
      takenStarts--;
    }
    active++;
    return new Slot(memory);
  }

  /** Takes starts under the queue's {@code rate} for whoever waits for nothing else. */
  private Duration takeStarts(QueueStarts shared) {
    int unused;
    int wanted;
    synchronized (this) {
      unused = unusedStarts;
      unusedStarts = 0;
      StartRequest next = waiting.peek();
      boolean due = System.nanoTime() - nextStartNanos >= 0 || unused > 0;
      wanted =
          next == null || room() <= 0 || (due && !next.reserve().granted().isDone())
              ? 0
              : Math.min(waiting.size(), room());
    }
    if (unused > 0) {
      shared.giveBack(unused);
      nextStartNanos = System.nanoTime();
    }
    if (wanted <= 0) {
      return Duration.ofSeconds(1);
    } else if (System.nanoTime() - nextStartNanos >= 0) {
      QueueStarts.Share share = shared.take(wanted);
      nextStartNanos =
          System.nanoTime() + Math.max(share.untilNext().toNanos(), BETWEEN_TAKES.toNanos());
      change(() -> takenStarts = share.starts());
      synchronized (this) {
        // Kept, they would make a burst later.
        unusedStarts += takenStarts;
        takenStarts = 0;
        return unusedStarts > 0
            ? BETWEEN_TAKES
            : Duration.ofNanos(nextStartNanos - System.nanoTime());
      }
    }
    return Duration.ofNanos(nextStartNanos - System.nanoTime());
  }

  private final class StartRequest {
    final Delivery delivery;
    final long sinceNanos = System.nanoTime();
    final CompletableFuture<Grant> grant = new CompletableFuture<>();
    private final long footprint;
    private Memory.@Nullable Reservation memory;

    StartRequest(Delivery delivery, long footprint) {
      this.delivery = delivery;
      this.footprint = footprint;
    }

    Memory.Reservation reserve() {
      if (memory == null) {
        memory = RUNNING.reserve(footprint);
        if (!memory.granted().isDone()) {
          // Not on the releasing thread, which may hold another queue's lock.
          var unused = memory.granted().thenRunAsync(() -> change(() -> {}), Blocking.THREAD);
        }
      }
      return memory;
    }

    void releaseMemory() {
      if (memory != null) {
        memory.release();
        memory = null;
      }
    }

    void refuse(Refusal why) {
      releaseMemory();
      grant.complete(why);
    }
  }
}

package io.waybill.call.model;

import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Attempt.Passage;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Calls.Call;
import io.waybill.ledger.models.Calls.Hold;
import io.waybill.ledger.models.Calls.Standing;
import io.waybill.ledger.models.Calls.Turn;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where this process's calls to one model wait for their turn. One thread asks the ledger for all
 * of them at once. A short wait is sat out here; for a long one the job goes back to its queue, and
 * the queue is held.
 */
final class CallLimiter implements Attempt.Gate {
  private static final Logger LOG = LoggerFactory.getLogger(CallLimiter.class);
  private static final long LOOK_MILLIS = 250;

  /** For a place that only another worker's call can free. */
  private static final long POLL_MILLIS = 40;

  private static final long SHORTEST_REST_MILLIS = 5;
  private static final int FEWEST_ASKED = 4;
  private static final int MOST_ASKED = 1000;

  private record Waiter(Attempt attempt, Call call, CompletableFuture<Turn> turn) {}

  private final String name;
  private final Calls calls;
  private final Deque<Waiter> waiting = new ConcurrentLinkedDeque<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private final long workerStartNanos;
  private final Thread thread;
  private volatile Passage passage = Passage.OPEN;
  private int mostAsked = FEWEST_ASKED;
  private boolean askedBefore;

  CallLimiter(String name, Calls calls, long workerStartNanos) {
    this.name = name;
    this.calls = calls;
    this.workerStartNanos = workerStartNanos;
    this.thread = Threads.named("model-" + name).newThread(this::run);
    thread.start();
  }

  @Override
  public Passage passage() {
    return passage;
  }

  /**
   * Returns when {@code call} is on record and may be sent, or throws {@link RetryLater}.
   *
   * @param sinceNanos when the step began to wait
   */
  Turn await(Attempt attempt, Call call, long sinceNanos) throws InterruptedException {
    Waiter waiter = new Waiter(attempt, call, new CompletableFuture<>());
    // A job that is partly paid for goes first.
    if (attempt.isPaid()) {
      waiting.addFirst(waiter);
    } else {
      waiting.addLast(waiter);
    }
    if (waiter.equals(waiting.peekFirst())) {
      wake();
    }
    try {
      while (true) {
        try {
          return waiter.turn().get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillWaiting) {
          if (shouldGiveUp(attempt, sinceNanos)) {
            handBack(waiter, "it was still waiting for model " + name);
          }
        }
      }
    } catch (ExecutionException e) {
      throw (RuntimeException) e.getCause();
    } catch (InterruptedException e) {
      if (!waiter.turn().cancel(false) && !waiter.turn().isCompletedExceptionally()) {
        calls.takeBack(call);
      }
      throw e;
    }
  }

  /** A call has ended, which may have made room or ended a pause. */
  void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  void close() {
    thread.interrupt();
  }

  /** A job that has paid for an earlier call stays for as long as calls are going out. */
  private boolean shouldGiveUp(Attempt attempt, long sinceNanos) {
    boolean overdue = System.nanoTime() - sinceNanos > attempt.starts().patience().toNanos();
    return !thread.isAlive()
        || ((attempt.starts().isLeaving() || overdue)
            && (!attempt.isPaid() || passage == Passage.SHUT));
  }

  private void run() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        if (wakeUps.tryAcquire(runSafely(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      }
    } catch (InterruptedException closed) {
      LOG.debug("model={} is closed", name);
    }
  }

  private long runSafely() throws InterruptedException {
    try {
      return runOnce();
    } catch (InterruptedException e) {
      throw e;
    } catch (ServerFailure e) {
      LOG.warn("model={} could not ask the ledger: {}", name, e.getMessage());
      waiting.forEach(waiter -> waiter.turn().completeExceptionally(e));
    } catch (Exception | Error e) {
      Halt.ifOutOfMemory(e);
      LOG.error("model={} could not ask the ledger, and will try again", name, e);
    }
    return LOOK_MILLIS;
  }

  /** Answers with the milliseconds to rest. */
  private long runOnce() throws Exception {
    List<Waiter> asked =
        waiting.stream().filter(waiter -> !waiter.turn().isDone()).limit(mostAsked).toList();
    if (asked.isEmpty() && passage == Passage.OPEN) {
      waiting.removeIf(waiter -> waiter.turn().isDone());
      return waiting.isEmpty() ? Long.MAX_VALUE : 0;
    }
    if (!askedBefore) {
      shortenInheritedHold();
      askedBefore = true;
    }
    Standing standing = calls.begin(asked.stream().map(Waiter::call).toList());
    note(standing);
    int answered = 0;
    for (int i = 0; i < asked.size(); i++) {
      if (standing.turns().get(i).isPresent()) {
        answer(asked.get(i), standing.turns().get(i).orElseThrow());
        answered++;
      }
    }
    if (passage == Passage.SHUT) {
      waiting.forEach(waiter -> turnBack(waiter, standing));
    }
    waiting.removeIf(waiter -> waiter.turn().isDone());
    mostAsked = Math.min(Math.max(FEWEST_ASKED, 2 * answered), MOST_ASKED);

    long untilNext = standing.untilNext().toMillis();
    if (untilNext > 0) {
      return Math.min(Math.max(untilNext, SHORTEST_REST_MILLIS), LOOK_MILLIS);
    } else if (asked.isEmpty()) {
      return waiting.isEmpty() ? LOOK_MILLIS : 0;
    }
    if (answered == asked.size()) {
      return 0;
    }
    waiting.forEach(waiter -> ReplyRoom.makeWay(waiter.attempt()));
    return POLL_MILLIS;
  }

  /** Otherwise a day's Retry-After would outlast a change of key or URL. */
  private void shortenInheritedHold() throws Exception {
    if (calls.shortenHold(Duration.ofNanos(System.nanoTime() - workerStartNanos))) {
      LOG.info("model={} was on hold before this worker started, and is tried again now", name);
    }
  }

  private void note(Standing standing) {
    Hold hold = standing.hold();
    Passage now;
    if (hold == null
        || (hold == Hold.RATE_LIMIT && standing.untilNext().compareTo(Calls.LONG_RATE_LIMIT) < 0)) {
      now = Passage.OPEN;
    } else {
      now = standing.untilNext().isZero() && hold != Hold.BUDGET ? Passage.PROBE : Passage.SHUT;
    }
    if (passage == Passage.OPEN && now != Passage.OPEN) {
      LOG.warn("model={} is paused, and its jobs wait: {}", name, Texts.oneLine(standing.reason()));
    } else if (passage != Passage.OPEN && now == Passage.OPEN) {
      LOG.info("model={} is resumed", name);
    }
    passage = now;
  }

  private void answer(Waiter waiter, Turn turn) {
    if (turn == Turn.FENCED) {
      handBack(waiter, "the job was cancelled, or its claim had lapsed; no call was made");
      return;
    }
    if (turn == Turn.PROBE) {
      waiter.attempt().starts().limitBy(this);
    }
    if (!waiter.turn().complete(turn)) {
      calls.takeBack(waiter.call());
    }
  }

  private void turnBack(Waiter waiter, Standing standing) {
    if (!waiter.turn().isDone()) {
      waiter.attempt().starts().limitBy(this);
      if (!waiter.attempt().isPaid()) {
        handBack(waiter, "model " + name + " is paused: " + standing.reason());
      }
    }
  }

  private static void handBack(Waiter waiter, String why) {
    waiter.turn().completeExceptionally(new RetryLater(Duration.ZERO, why));
  }
}

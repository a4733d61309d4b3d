package io.waybill.ledger.db;

import io.waybill.runtime.Burst;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;

/**
 * Runs one statement for whatever gathered during the last one. Through an outage it holds
 * everything and repeats the statement. One bad item never fails its neighbours.
 *
 * <p>A statement costs as much as twenty of its items. So just after one, the next waits for as
 * many items as were here then: a queue's slots then come round together, and not in many small
 * groups. The wait is in proportion to that statement's time, so it is short where the database has
 * room.
 */
public final class GroupCommit<I, O> {
  private static final int MAX_ITEMS = 1000;
  private static final int MAX_BYTES = 4 * 1024 * 1024;

  private static final Duration LONGEST_GATHERING = Duration.ofMillis(3);

  /** One overrun may be a busy moment of the server, which must not cost a paid result. */
  private static final int OVERRUNS_ALONE = 3;

  /** Gives one answer per item, in order. It must be safe to repeat after a lost reply. */
  public interface Work<I, O> {
    List<O> run(List<I> items) throws Exception;
  }

  private record Entry<I, O>(I item, CompletableFuture<O> answer) {}

  private final Ledger ledger;
  private final Work<I, O> work;
  private final ToIntFunction<I> bytes;
  private final Duration patience;
  private final Queue<Entry<I, O>> waiting = new ArrayDeque<>();
  private boolean draining;
  private int expected;
  private long gatherUntilNanos;

  /** For items that carry no payload or result. */
  public GroupCommit(Ledger ledger, Work<I, O> work) {
    this(ledger, work, item -> 0);
  }

  /** For items whose size in {@code bytes} bounds a statement. */
  public GroupCommit(Ledger ledger, Work<I, O> work, ToIntFunction<I> bytes) {
    this(ledger, work, bytes, Ledger.FOR_EVER);
  }

  /** For items whose callers are told of an outage that outlasts {@code patience}. */
  public GroupCommit(Ledger ledger, Work<I, O> work, ToIntFunction<I> bytes, Duration patience) {
    this.patience = patience;
    this.ledger = ledger;
    this.work = work;
    this.bytes = bytes;
  }

  /** The answer completes on the committing thread, so what follows it must not block. */
  public CompletableFuture<O> add(I item) {
    Entry<I, O> entry = new Entry<>(item, new CompletableFuture<>());
    boolean start;
    synchronized (this) {
      waiting.add(entry);
      if (waiting.size() == expected) {
        notifyAll();
      }
      start = !draining;
      draining = true;
    }
    if (start) {
      try {
        ledger.committers().execute(this::drain);
      } catch (RejectedExecutionException closed) {
        failWaiting(ServerFailure.outage("Waybill has stopped", closed));
      } catch (OutOfMemoryError noThread) {
        ledger.haltIfUnmendable(noThread);
        drain();
      }
    }
    return entry.answer();
  }

  /** Whether everything added so far has been answered. */
  public synchronized boolean isIdle() {
    return !draining;
  }

  private void drain() {
    List<Entry<I, O>> group = List.of();
    try {
      for (group = gather(); !group.isEmpty(); group = gather()) {
        commit(group);
      }
    } catch (OutOfMemoryError e) {
      ledger.haltIfUnmendable(e);
      // Left unanswered, these jobs would keep their claims, and no later one would be taken.
      fail(group, e);
      failWaiting(e);
    }
  }

  private void failWaiting(Throwable failure) {
    for (List<Entry<I, O>> group = take(); !group.isEmpty(); group = take()) {
      fail(group, failure);
    }
  }

  private synchronized List<Entry<I, O>> gather() {
    try {
      while (!waiting.isEmpty() && waiting.size() < expected) {
        long left = gatherUntilNanos - System.nanoTime();
        if (left <= 0) {
          break;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return take();
  }

  private synchronized List<Entry<I, O>> take() {
    List<Entry<I, O>> group = new ArrayList<>(Math.min(waiting.size(), MAX_ITEMS));
    long size = 0;
    while (!waiting.isEmpty() && group.size() < MAX_ITEMS && size < MAX_BYTES) {
      Entry<I, O> next = waiting.remove();
      group.add(next);
      size += bytes.applyAsInt(next.item());
    }
    draining = !group.isEmpty();
    return group;
  }

  private void commit(List<Entry<I, O>> group) {
    List<I> items = new ArrayList<>(group.size());
    group.forEach(entry -> items.add(entry.item()));
    // An item that carries nothing cannot be what makes a statement slow.
    boolean carries = items.stream().anyMatch(item -> bytes.applyAsInt(item) > 0);
    int overruns = group.size() == 1 ? OVERRUNS_ALONE : 1;
    List<O> answers;
    long start = System.nanoTime();
    try {
      answers = ledger.untilHeld(() -> work.run(items), patience, carries ? overruns : 0);
    } catch (Exception | Error e) {
      if (group.size() == 1 || !mayBeOneItem(e)) {
        fail(group, e);
      } else {
        group.forEach(entry -> commit(List.of(entry)));
      }
      return;
    }
    synchronized (this) {
      expected = Math.min(MAX_ITEMS, group.size() + waiting.size());
      long now = System.nanoTime();
      gatherUntilNanos = now + Math.min(LONGEST_GATHERING.toNanos(), 3 * (now - start));
    }
    Burst.run(
        () -> {
          for (int i = 0; i < group.size(); i++) {
            group.get(i).answer().complete(answers.get(i));
          }
        });
  }

  private static boolean mayBeOneItem(Throwable failure) {
    return switch (SqlErrors.kind(failure)) {
      case DATA, OVERRUN -> true;
      case NONE -> !(failure instanceof ServerFailure);
      case OUTAGE, CONFLICT, BROKEN, NO_MEMORY -> false;
    };
  }

  private void fail(List<Entry<I, O>> group, Throwable failure) {
    group.forEach(entry -> entry.answer().completeExceptionally(failure));
  }
}

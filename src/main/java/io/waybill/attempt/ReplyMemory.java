package io.waybill.attempt;

import io.waybill.runtime.Memory;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** What the {@link ReplyShare}s of one process have in common. */
final class ReplyMemory {
  static final ReplyMemory OF_HEAP = new ReplyMemory(Memory.partOfHeap(8), Duration.ofSeconds(1));

  /** Bounds {@code wentBack}: a job that goes on at another worker is never taken out of it. */
  private static final int MOST_REMEMBERED = 10_000;

  final Memory heap;

  /** How long a step may wait for memory while it holds something that another job may need. */
  final Duration longestWait;

  /**
   * A job that goes back for memory still reads and saves a reply that it has paid for. One such
   * reply is read at a time.
   */
  final Semaphore saving = new Semaphore(1, true);

  /** When the attempt with the overdraft was last seen to wait for a place among the calls. */
  volatile long placeWantedNanos = System.nanoTime();

  private final Set<Long> wentBack = new LinkedHashSet<>();

  ReplyMemory(Memory heap, Duration longestWait) {
    this.heap = heap;
    this.longestWait = longestWait;
  }

  synchronized void noteGoingBack(long job) {
    if (wentBack.add(job) && wentBack.size() > MOST_REMEMBERED) {
      wentBack.remove(wentBack.iterator().next());
    }
  }

  /** Whether {@code job} went back for memory at its last attempt here. It is then forgotten. */
  synchronized boolean returns(long job) {
    return wentBack.remove(job);
  }
}

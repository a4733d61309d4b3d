package io.waybill.attempt;

import io.waybill.runtime.Memory;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** What the {@link ReplyShare}s of one process have in common. */
final class ReplyMemory {
  static final ReplyMemory OF_HEAP = new ReplyMemory(Memory.partOfHeap(8), Duration.ofSeconds(1));

  /** A job that another worker has taken never returns to be forgotten. */
  private static final int MOST_REMEMBERED = 10_000;

  final Memory heap;

  /** How long a step may wait for memory while it is in another's way. */
  final Duration longestWait;

  /** For one reply at a time that is read only to be saved. Its reader waits for no other job. */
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

package io.waybill.call.model;

import io.waybill.attempt.Attempt;
import io.waybill.job.Footprint;
import io.waybill.runtime.Memory;
import io.waybill.runtime.Memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one reply takes. It stays reserved until the attempt ends, because the reply lives
 * on as the route's body and its result. One attempt at a time may overdraw the budget. It waits
 * for no memory until it ends or makes way.
 */
final class ReplyRoom implements AutoCloseable {
  private static final Memory MEMORY = Memory.partOfHeap(8);
  private static final Map<Attempt, Share> SHARES = new ConcurrentHashMap<>();

  /** A reply that takes no more, about 80 KiB of text, is not counted and never waits. */
  private static final long SMALL = 512 * 1024;

  private static final long LOOK_MILLIS = 20;

  /** A reply that this worker cannot hold. The message says why. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TooLarge(String why) {
      super(why);
    }
  }

  private final Attempt attempt;
  private @Nullable Share share;
  private long footprint;
  private long reserved;

  ReplyRoom(Attempt attempt) {
    this.attempt = attempt;
  }

  /**
   * Lets another attempt overdraw too. For one that waits for a place under {@code maxConcurrent},
   * since the calls in those places may be waiting for its memory.
   */
  static void makeWay(Attempt attempt) {
    Share share = SHARES.get(attempt);
    if (share != null) {
      share.makeWay();
    }
  }

  /** Waits, with the attempt's clock stopped, until the reply may take {@code more} bytes. */
  void grow(long more) throws InterruptedException {
    footprint += more;
    String problem = Footprint.problem("reply", footprint);
    if (problem != null) {
      throw new TooLarge(problem);
    }
    if (footprint <= Math.max(SMALL, reserved)) {
      return;
    }
    // In steps, for a reply that does not state its length.
    long step = Math.max(footprint - reserved, reserved / 4);
    // The clock runs during the wait for a sibling, whose server may have stalled.
    Share own = enter();
    attempt.stopClock();
    try {
      own.reserve(step);
      reserved += step;
    } finally {
      attempt.startClock();
    }
  }

  /** The reply has been parsed, and the attempt's next large one may be read. */
  @Override
  public void close() {
    if (share != null) {
      share.reading.release();
    }
  }

  private Share enter() throws InterruptedException {
    if (share == null) {
      Share fresh = new Share();
      Share known = SHARES.putIfAbsent(attempt, fresh);
      if (known == null) {
        Attempt owner = attempt;
        owner.onEnd(
            () -> {
              SHARES.remove(owner);
              fresh.end();
            });
      }
      Share own = known == null ? fresh : known;
      own.reading.acquire();
      share = own;
    }
    return share;
  }

  /** What all the replies of one attempt hold. */
  private static final class Share {
    /** Parsing takes several times a reply's size, so parallel branches take turns at it. */
    final Semaphore reading = new Semaphore(1);

    private final List<Reservation> counted = new ArrayList<>();
    private @Nullable Reservation overdraft;
    private boolean ended;

    synchronized void reserve(long bytes) throws InterruptedException {
      while (!ended) {
        Reservation fitting = MEMORY.tryReserve(bytes);
        if (fitting != null) {
          counted.add(fitting);
          leaveTheLine();
          return;
        }
        if (overdraft == null) {
          // More than can ever fit, so that what is granted is known to be the overdraft.
          overdraft = MEMORY.reserve(Long.MAX_VALUE);
        }
        if (overdraft.granted().isDone()) {
          return;
        }
        wait(LOOK_MILLIS);
      }
      throw new CancellationException("the attempt ended before its reply was read");
    }

    synchronized void makeWay() {
      if (overdraft != null && overdraft.granted().isDone() && reading.availablePermits() > 0) {
        overdraft.release();
        overdraft = null;
      }
    }

    synchronized void end() {
      ended = true;
      counted.forEach(Reservation::release);
      if (overdraft != null) {
        overdraft.release();
      }
    }

    private void leaveTheLine() {
      if (overdraft != null && !overdraft.granted().isDone()) {
        overdraft.release();
        overdraft = null;
      }
    }
  }
}

package io.waybill.attempt;

import io.waybill.api.PermanentFailure;
import io.waybill.job.Footprint;
import io.waybill.runtime.Memory;
import io.waybill.runtime.Memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one reply or checkpoint takes. It stays reserved until the attempt ends, because
 * the reply lives on as the route's body and its result. One attempt at a time may overdraw the
 * budget. It waits for no memory until it ends or makes way.
 */
public final class ReplyRoom implements AutoCloseable {
  private static final Memory MEMORY = Memory.partOfHeap(8);

  /** A reply that takes no more, about 80 KiB of text, is not counted and never waits. */
  private static final long SMALL = 512 * 1024;

  private static final long LOOK_MILLIS = 20;

  /** A reply that this worker cannot hold. The message says why. */
  public static final class TooLarge extends PermanentFailure {
    private static final long serialVersionUID = 1L;

    public TooLarge(String why) {
      super(why);
    }
  }

  private final Share share;
  private final String what;
  private boolean reading;
  private long footprint;
  private long reserved;

  public ReplyRoom(Share share) {
    this(share, "reply");
  }

  /** {@code what} names it in the error for one that is too large. */
  ReplyRoom(Share share, String what) {
    this.what = what;
    this.share = share;
  }

  /** Waits, with the attempt's clock stopped, until the reply may take {@code more} bytes. */
  public void grow(long more) throws Exception {
    footprint += more;
    String problem = Footprint.problem(what, footprint);
    if (problem != null) {
      throw new TooLarge(problem);
    }
    if (footprint <= Math.max(SMALL, reserved)) {
      return;
    }
    // In steps, for a reply that does not state its length.
    long step = Math.max(footprint - reserved, reserved / 4);
    if (!reading) {
      share.reading.acquire();
      reading = true;
    }
    reserved += share.clock.waiting(() -> share.reserve(step));
    share.holdsMemory = true;
  }

  /** The reply has been parsed, and the attempt's next large one may be read. */
  @Override
  public void close() {
    if (reading) {
      share.reading.release();
    }
  }

  /** What all the replies of one attempt hold. */
  public static final class Share {
    /** Parsing takes several times a reply's size, so parallel branches take turns at it. */
    private final Semaphore reading = new Semaphore(1);

    private final Clock clock;
    private final List<Reservation> counted = new ArrayList<>();
    private @Nullable Reservation overdraft;
    private boolean ended;
    private volatile boolean holdsMemory;

    public Share(Clock clock) {
      this.clock = clock;
    }

    /**
     * Lets another attempt overdraw too. For one that waits for a place under {@code
     * maxConcurrent}, since the calls in those places may be waiting for its memory.
     */
    public synchronized void makeWay() {
      if (overdraft != null && overdraft.granted().isDone() && reading.availablePermits() > 0) {
        overdraft.release();
        overdraft = null;
      }
    }

    /** Whether it has had a reply that is large enough to count. */
    public boolean holdsMemory() {
      return holdsMemory;
    }

    public synchronized void end() {
      ended = true;
      counted.forEach(Reservation::release);
      if (overdraft != null) {
        overdraft.release();
      }
    }

    private synchronized long reserve(long bytes) throws InterruptedException {
      while (!ended) {
        Reservation fitting = MEMORY.tryReserve(bytes);
        if (fitting != null) {
          counted.add(fitting);
          leaveTheLine();
          return bytes;
        }
        if (overdraft == null) {
          // More than can ever fit, so that what is granted is known to be the overdraft.
          overdraft = MEMORY.reserve(Long.MAX_VALUE);
        }
        if (overdraft.granted().isDone()) {
          return bytes;
        }
        wait(LOOK_MILLIS);
      }
      throw new CancellationException("the attempt ended before its reply was read");
    }

    private void leaveTheLine() {
      if (overdraft != null && !overdraft.granted().isDone()) {
        overdraft.release();
        overdraft = null;
      }
    }
  }
}

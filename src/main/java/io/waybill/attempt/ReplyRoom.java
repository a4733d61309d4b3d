package io.waybill.attempt;

import io.waybill.api.PermanentFailure;
import io.waybill.job.payload.Footprint;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;

/**
 * Reserves heap in its attempt's {@link ReplyShare} for one reply or checkpoint, as that is read.
 */
public final class ReplyRoom implements AutoCloseable {
  /** A reply that takes no more, about 80 KiB of text, is not counted and never waits. */
  private static final long SMALL = 512 * 1024;

  /** What {@link #read} asks for at first, unless its caller expects more. */
  public static final int FIRST_READ = 16 * 1024;

  /** A reply that this worker cannot hold. The message says why. */
  public static final class TooLarge extends PermanentFailure {
    private static final long serialVersionUID = 1L;

    public TooLarge(String why) {
      super(why);
    }
  }

  private final ReplyShare share;
  private final String what;
  private final boolean isCall;
  private boolean reading;
  private boolean saving;
  private long footprint;
  private long reserved;

  /**
   * For the reply to a call. That is paid for, so it is read even if its job must go back. Close
   * the room once the reply is in the ledger.
   */
  public ReplyRoom(ReplyShare share) {
    this(share, "reply", /* isCall= */ true);
  }

  /**
   * For a value that can be read again, so the job may be sent back before it is read. {@code what}
   * names it in the error for one that is too large.
   */
  public ReplyRoom(ReplyShare share, String what) {
    this(share, what, /* isCall= */ false);
  }

  private ReplyRoom(ReplyShare share, String what, boolean isCall) {
    this.share = share;
    this.what = what;
    this.isCall = isCall;
  }

  /** Waits, with the attempt's clock stopped, until the reply may take {@code more} bytes. */
  public void grow(long more) throws Exception {
    footprint += more;
    String problem = Footprint.problem(what, footprint);
    if (problem != null) {
      throw new TooLarge(problem);
    }
    if (footprint > Math.max(SMALL, reserved) && !saving) {
      // In steps, for a reply that does not state its length.
      long step = Math.max(footprint - reserved, reserved / 4);
      reserved += share.clock.waiting(() -> reserve(step));
    }
  }

  /** Adds what parsing takes, for JSON whose bytes are counted already. */
  public void growToParse(byte[] json) throws Exception {
    grow(Footprint.ofJson(json) - Footprint.ofBytes(json.length));
  }

  /**
   * Reads something of unknown size from the ledger. A small value comes with the first answer. A
   * larger one is only measured, and is asked for again once there is room for it.
   *
   * @param first the most bytes to ask for before any room is made
   * @param statement asks the ledger for at most so many bytes
   * @param leftOut the size of the value that an answer lacks, or 0 if it lacks none
   */
  public <T> T read(int first, IntFunction<Future<T>> statement, ToLongFunction<T> leftOut)
      throws Exception {
    T answer = share.clock.await(statement.apply(first));
    long granted = 0;
    for (long size; (size = leftOut.applyAsLong(answer)) > 0; granted = size) {
      grow(Footprint.ofBytes(size - granted));
      answer = share.clock.await(statement.apply(Math.toIntExact(size)));
    }
    return answer;
  }

  /** Lets the attempt read its next large reply. The heap stays reserved. */
  @Override
  public void close() {
    if (saving) {
      share.memory.saving.release();
    }
    if (reading) {
      share.reading.release();
    }
  }

  private long reserve(long bytes) throws InterruptedException {
    if (!reading) {
      share.reading.acquire();
      reading = true;
    }
    if (share.reserve(bytes, isCall)) {
      return bytes;
    } else if (!isCall) {
      share.throwIfGoingBack();
    }
    share.memory.saving.acquire();
    saving = true;
    return 0;
  }
}

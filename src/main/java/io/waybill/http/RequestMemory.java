package io.waybill.http;

import io.waybill.job.payload.Footprint;
import io.waybill.runtime.Memory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The heap that one request holds for its body or its reply. */
final class RequestMemory {
  static final int SMALL_BYTES = 64 * 1024;

  private static final Memory LARGE = Memory.partOfHeap(8);

  /** Apart, so that small requests never wait behind large ones. */
  private static final Memory SMALL = Memory.partOfHeap(32);

  private static final long PATIENCE_SECONDS = 10;

  private Memory.@Nullable Reservation held;
  private boolean isLarge;

  static Problem full() {
    return new Problem(503, "this worker holds too many bodies and replies at once; try again");
  }

  /** Gives up what it held, and waits until a payload of {@code size} can be worked on. */
  synchronized CompletableFuture<?> await(long size) {
    release();
    isLarge = size > SMALL_BYTES;
    held = isLarge ? LARGE.reserve(Footprint.ofBytes(size)) : SMALL.reserve(size);
    return held.granted()
        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .exceptionally(
            late -> {
              throw full();
            });
  }

  /** Whether a large reply may stay in memory. One that waited for its room is never refused. */
  synchronized boolean keep(long size) {
    Memory.Reservation reply = LARGE.tryReserve(size);
    if (reply == null) {
      return isLarge;
    }
    release();
    held = reply;
    return true;
  }

  synchronized void release() {
    if (held != null) {
      held.release();
    }
    held = null;
    isLarge = false;
  }
}

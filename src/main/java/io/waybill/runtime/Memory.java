package io.waybill.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A budget of bytes. A reservation fits if it takes at most half of what is free, so large ones
 * never crowd out small ones. Of those that do not fit, the oldest may overdraw, one at a time.
 */
public final class Memory {
  private final Deque<Reservation> waiting = new ArrayDeque<>();
  private long free;
  private @Nullable Reservation overdraft;

  public Memory(long bytes) {
    free = bytes;
  }

  /**
   * One of so many equal parts of the heap. Keep it in a static field, since the heap is shared.
   */
  public static Memory partOfHeap(int parts) {
    return new Memory(Runtime.getRuntime().maxMemory() / parts);
  }

  /** Asks for {@code bytes}. Release the reservation whether or not it was ever granted. */
  public Reservation reserve(long bytes) {
    Reservation reservation = new Reservation(bytes);
    synchronized (this) {
      if (!take(reservation)) {
        waiting.add(reservation);
        return reservation;
      }
    }
    reservation.granted.complete(null);
    return reservation;
  }

  /** A reservation that is granted now and overdraws nothing, or null. */
  public synchronized @Nullable Reservation tryReserve(long bytes) {
    return fits(bytes) ? reserve(bytes) : null;
  }

  private boolean fits(long bytes) {
    return bytes <= free / 2;
  }

  private boolean take(Reservation reservation) {
    if (fits(reservation.bytes)) {
      free -= reservation.bytes;
      reservation.counted = true;
    } else if (overdraft == null) {
      overdraft = reservation;
    } else {
      return false;
    }
    return true;
  }

  /** A claim to some bytes, from the asking to the release. */
  public final class Reservation {
    private final long bytes;
    private final CompletableFuture<@Nullable Void> granted = new CompletableFuture<>();
    private boolean counted;

    private Reservation(long bytes) {
      this.bytes = bytes;
    }

    /** Completes on the thread that made room, so what follows it must not block. */
    public CompletableFuture<@Nullable Void> granted() {
      return granted;
    }

    /** Gives the bytes back, or ends the wait for them. Safe to repeat. */
    public void release() {
      List<Reservation> next = new ArrayList<>();
      synchronized (Memory.this) {
        if (counted) {
          counted = false;
          free += bytes;
        } else if (equals(overdraft)) {
          overdraft = null;
        } else {
          waiting.remove(this);
          return;
        }
        if (!waiting.isEmpty()) {
          waiting.removeIf(each -> take(each) && next.add(each));
        }
      }
      next.forEach(each -> each.granted.complete(null));
    }
  }
}

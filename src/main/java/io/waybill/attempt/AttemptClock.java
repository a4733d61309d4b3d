package io.waybill.attempt;

/** The time that counts against a {@code timeout}. It stands still while any step is waiting. */
public final class AttemptClock {
  private int waiting;
  private long stoppedAtNanos;
  private long skippedNanos;

  synchronized long nanoTime() {
    return (waiting > 0 ? stoppedAtNanos : System.nanoTime()) - skippedNanos;
  }

  public synchronized void stop() {
    if (waiting++ == 0) {
      stoppedAtNanos = System.nanoTime();
    }
  }

  public synchronized void start() {
    if (--waiting == 0) {
      skippedNanos += System.nanoTime() - stoppedAtNanos;
    }
  }
}

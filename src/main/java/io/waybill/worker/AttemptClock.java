package io.waybill.worker;

/** The time that counts against a {@code timeout}. It stands still while any step is waiting. */
final class AttemptClock {
  private int waiting;
  private long stoppedAtNanos;
  private long skippedNanos;

  synchronized long nanoTime() {
    return (waiting > 0 ? stoppedAtNanos : System.nanoTime()) - skippedNanos;
  }

  synchronized void stop() {
    if (waiting++ == 0) {
      stoppedAtNanos = System.nanoTime();
    }
  }

  synchronized void start() {
    if (--waiting == 0) {
      skippedNanos += System.nanoTime() - stoppedAtNanos;
    }
  }
}

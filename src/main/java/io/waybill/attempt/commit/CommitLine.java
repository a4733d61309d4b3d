package io.waybill.attempt.commit;

import io.waybill.runtime.Alarm;
import io.waybill.runtime.Burst;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Where a queue's {@code onCommit} transactions wait for a connection, holding no thread.
 *
 * <p>Transactions end one by one, but acks and claims cost far less in groups. So while more
 * transactions are waiting than have ended, the acks of those that have ended are held for a moment
 * and then released together.
 */
final class CommitLine implements Executor {
  private static final Duration LONGEST_HOLD = Duration.ofMillis(25);

  private final int atOnce;
  private final Executor threads;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private final Alarm holdEnds;
  private List<Runnable> held = new ArrayList<>();
  private int running;

  CommitLine(int atOnce, Executor threads) {
    this.atOnce = atOnce;
    this.threads = threads;
    // An ack can block, and the timer's thread also wakes the heartbeat.
    holdEnds = new Alarm(() -> threads.execute(this::letAllGo));
  }

  @Override
  public void execute(Runnable transaction) {
    synchronized (this) {
      waiting.add(transaction);
      if (running == atOnce) {
        return;
      }
      running++;
    }
    threads.execute(this::work);
  }

  /** Runs what follows a transaction's end, which must not block. */
  void afterwards(Runnable next) {
    synchronized (this) {
      held.add(next);
      if (held.size() < waiting.size()) {
        if (held.size() == 1) {
          holdEnds.set(LONGEST_HOLD);
        }
        return;
      }
    }
    letAllGo();
  }

  private void letAllGo() {
    List<Runnable> all;
    synchronized (this) {
      all = held;
      held = new ArrayList<>();
    }
    Burst.run(() -> all.forEach(Runnable::run));
  }

  private void work() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    for (Runnable next = next(); next != null; next = next()) {
      Thread.currentThread().setContextClassLoader(loader);
      next.run();
    }
  }

  private synchronized @Nullable Runnable next() {
    Runnable next = waiting.poll();
    running -= next == null ? 1 : 0;
    return next;
  }
}

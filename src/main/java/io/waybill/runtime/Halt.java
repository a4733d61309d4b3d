package io.waybill.runtime;

import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The end of a worker that waiting cannot mend. It claims nothing more and its heartbeats stop, so
 * its jobs go to other workers. Only a restart undoes it.
 */
public final class Halt {
  private static final Logger LOG = LoggerFactory.getLogger(Halt.class);
  private static final String NO_MEMORY = "it ran out of memory; give it a larger heap with -Xmx";
  private static final List<Halt> WORKERS = new CopyOnWriteArrayList<>();

  /** Given up when the heap is full, so that there is room to say so. */
  @SuppressWarnings("UnusedVariable")
  private static volatile byte @Nullable [] reserve;

  private final List<Runnable> actions = new CopyOnWriteArrayList<>();
  private volatile @Nullable String cause;

  /** Halts every worker in this JVM if {@code thrown} came of a full heap, which they all share. */
  public static void ifOutOfMemory(Throwable thrown) {
    if (isFullHeap(thrown) || Texts.causes(thrown).stream().anyMatch(Halt::isFullHeap)) {
      reserve = null;
      everyWorker(NO_MEMORY);
    }
  }

  /** Halts every worker in this JVM. */
  static void everyWorker(String why) {
    for (Halt worker : WORKERS) {
      worker.because(why);
    }
  }

  /** From now until {@link #close()}, what befalls the whole JVM halts this worker too. */
  public void open() {
    reserve = new byte[1024 * 1024];
    WORKERS.add(this);
  }

  public void close() {
    WORKERS.remove(this);
  }

  /** Only the first reason counts. It continues the sentence "The worker has halted:". */
  public void because(String why) {
    synchronized (this) {
      if (cause != null) {
        return;
      }
      cause = why;
    }
    try {
      LOG.error("The worker has halted: {}. Its jobs go to other workers; restart it", why);
    } finally {
      actions.forEach(Runnable::run);
    }
  }

  /** Runs {@code action} at the halt, or now if that is past. It must be safe to run twice. */
  public void then(Runnable action) {
    actions.add(action);
    if (cause != null) {
      action.run();
    }
  }

  public Optional<String> cause() {
    return Optional.ofNullable(cause);
  }

  /** An array that no heap could hold is refused before any memory is touched. */
  private static boolean isFullHeap(Throwable thrown) {
    return thrown instanceof OutOfMemoryError
        && !String.valueOf(thrown.getMessage()).contains(" array ");
  }
}

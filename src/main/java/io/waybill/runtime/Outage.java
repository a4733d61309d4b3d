package io.waybill.runtime;

import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether something is away. An outage lasts while any live loop or thread is waiting for it, and
 * is logged once when it begins and once when it ends.
 */
public final class Outage {
  private static final Logger LOG = LoggerFactory.getLogger(Outage.class);
  private static final Duration REMINDER = Duration.ofMinutes(2);

  /**
   * For so long after an outage, a wait is not news: a pool may still be resting between its tries
   * to connect, for up to five seconds.
   */
  private static final Duration TAIL = Duration.ofSeconds(5);

  private static final ThreadLocal<LoopIdentity> CURRENT_LOOP = new ThreadLocal<>();

  /** Stands in for the thread: a loop waits through its rests, and goes on in any thread. */
  static final class LoopIdentity {
    private volatile boolean gone;

    void enterThread() {
      CURRENT_LOOP.set(this);
    }

    void leaveThread() {
      CURRENT_LOOP.remove();
    }

    void end() {
      gone = true;
    }
  }

  private final String subject;
  private final Duration tail;
  private final Map<Object, String> waiting = new ConcurrentHashMap<>();
  private long beganNanos;
  private long remindedNanos;
  private long quietUntilNanos = System.nanoTime();

  /** Null while the log does not know of an outage. */
  private @Nullable String reported;

  /** Watches {@code subject}, such as "the database". */
  public Outage(String subject) {
    this(subject, TAIL);
  }

  Outage(String subject, Duration tail) {
    this.subject = subject;
    this.tail = tail;
  }

  /** The caller is waiting. */
  public synchronized void began(String why) {
    long now = System.nanoTime();
    if (waiting.isEmpty()) {
      beganNanos = now;
    }
    if (reported == null) {
      if (now - quietUntilNanos >= 0) {
        remindedNanos = now;
        reported = why;
        LOG.warn("Waiting for {}: {}", subject, why);
      }
    } else if (!why.equals(reported) && now - remindedNanos > REMINDER.toNanos()) {
      // A server can come back and refuse, say for a password that was changed meanwhile.
      remindedNanos = now;
      reported = why;
      LOG.warn("Still waiting for {}, now because: {}", subject, why);
    }
    waiting.put(caller(), why);
  }

  /** The caller is not waiting. */
  public void ended() {
    if (!waiting.isEmpty()) {
      leave();
    }
  }

  /** A reason, while the outage lasts. */
  public Optional<String> cause() {
    return waiting.entrySet().stream()
        .filter(identity -> isAlive(identity.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private synchronized void leave() {
    // One that was stopped while it waited would otherwise keep the outage going for ever.
    waiting.keySet().removeIf(identity -> identity.equals(caller()) || !isAlive(identity));
    if (waiting.isEmpty() && reported != null) {
      long now = System.nanoTime();
      reported = null;
      quietUntilNanos = now + tail.toNanos();
      Duration length = Duration.ofNanos(now - beganNanos);
      LOG.info("No longer waiting for {}, after {}", subject, Durations.format(length));
    }
  }

  private static Object caller() {
    return Objects.requireNonNullElse(CURRENT_LOOP.get(), Thread.currentThread());
  }

  private static boolean isAlive(Object identity) {
    return identity instanceof LoopIdentity loop ? !loop.gone : ((Thread) identity).isAlive();
  }
}

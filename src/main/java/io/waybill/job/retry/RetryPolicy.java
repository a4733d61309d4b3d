package io.waybill.job.retry;

import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides what a failed attempt means for its job. */
public record RetryPolicy(int maxAttempts, Duration backoff, Duration maxBackoff) {

  /** How an attempt ended, if not as done. The lower-case name is the ledger's word. */
  public enum Outcome {
    /** An attempt is spent, and the job runs again. */
    FAILED,
    /** No attempt is spent, and the job runs again. */
    POSTPONED,
    DEAD,
    /** Dead with no attempt spent, because the route could not run. */
    REFUSED,
    /** The process that ran it is gone, and the job may be the cause. */
    INTERRUPTED
  }

  /**
   * The disposition of an attempt that gave no result.
   *
   * @param callWait what a postponed job waits for, if that is more than the delay
   */
  public record Failure(
      Outcome outcome, Duration delay, String error, @Nullable CallWait callWait) {
    public Failure(Outcome outcome, Duration delay, String error) {
      this(outcome, delay, error, null);
    }
  }

  /**
   * Judges {@code thrown}.
   *
   * @param earlierFailures failed attempts since the job was submitted or replayed
   * @param jitter a random number from 0 to 1
   */
  public Failure judge(Throwable thrown, int earlierFailures, double jitter) {
    try {
      for (Throwable cause : Texts.causes(thrown)) {
        if (cause instanceof Refused) {
          return new Failure(Outcome.REFUSED, Duration.ZERO, message(cause));
        }
        if (cause instanceof Interrupted) {
          return new Failure(Outcome.INTERRUPTED, Duration.ZERO, message(cause));
        }
        if (cause instanceof PermanentFailure) {
          return new Failure(Outcome.DEAD, Duration.ZERO, message(cause));
        }
        if (cause instanceof RetryLater later) {
          Duration delay = shorter(later.delay(), Durations.LONGEST);
          CallWait wait = later instanceof SentToWait sent ? sent.callWait : null;
          return new Failure(Outcome.POSTPONED, delay, message(cause), wait);
        }
      }
      // What Camel has wrapped around an AskAgain says nothing more.
      Throwable told =
          Texts.causes(thrown).stream()
              .filter(AskAgain.class::isInstance)
              .findFirst()
              .orElse(thrown);
      return failed(describe(told), earlierFailures, jitter);
    } catch (RuntimeException | StackOverflowError brokenException) {
      // getMessage and getCause are the user's code too.
      return failed(thrown.getClass().getName(), earlierFailures, jitter);
    }
  }

  private Failure failed(String error, int earlierFailures, double jitter) {
    if (earlierFailures + 1 >= maxAttempts) {
      return new Failure(Outcome.DEAD, Duration.ZERO, error);
    }
    // Jitter only lengthens the wait, so that `backoff` is a floor and `maxBackoff` a ceiling.
    double millis = backoff.toMillis() * Math.pow(2, Math.min(earlierFailures, 40));
    double capped = Math.min(millis, maxBackoff.toMillis() / 1.25);
    double floor = Math.max(capped, (double) backoff.toMillis());
    Duration delay = shorter(Duration.ofMillis((long) (floor * (1 + jitter / 4))), maxBackoff);
    return new Failure(Outcome.FAILED, delay, error);
  }

  private static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) <= 0 ? a : b;
  }

  private static String message(Throwable cause) {
    String message = cause.getMessage();
    return message == null ? cause.getClass().getSimpleName() : Texts.error(message);
  }

  private static String describe(Throwable thrown) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause : Texts.causes(thrown)) {
      String name = cause.getClass().getSimpleName();
      String message = message(cause);
      if (!isWrapper(cause) && text.indexOf(message) < 0) {
        text.append(text.isEmpty() ? "" : "; caused by ");
        text.append(cause instanceof Raised || message.equals(name) ? "" : name + ": ");
        text.append(message);
      }
    }
    return text.isEmpty() ? thrown.getClass().getName() : Texts.error(text.toString());
  }

  /**
   * Camel's wrappers name the exchange, which would make every job's error a different one, or a
   * URI that Waybill has refused, which may hold a secret.
   */
  private static boolean isWrapper(Throwable failure) {
    String name = failure.getClass().getSimpleName();
    return failure.getCause() != null
        && (name.equals("CamelExecutionException")
            || name.equals("RuntimeCamelException")
            || (name.equals("ResolveEndpointFailedException")
                && failure.getCause() instanceof BadInput));
  }
}

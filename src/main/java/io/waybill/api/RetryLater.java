package io.waybill.api;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Thrown by a route to run its job again after a delay, without spending an attempt. */
public class RetryLater extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private static final Duration USUAL = Duration.ofSeconds(30);
  private static final Pattern LEADING_PART =
      Pattern.compile("(?i)\\G\\s*(\\d{1,9}(?:\\.\\d+)?)\\s*(ms|s|m|h|d)(?![a-z])");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private final Duration delay;

  /** Asks for another run after 30 seconds. */
  public RetryLater() {
    this(USUAL);
  }

  /**
   * For YAML, which can give only a message. The delay is what the message starts with, as in
   * {@code 5m: the report is not ready}, or else 30 seconds.
   */
  public RetryLater(String message) {
    this(leadingDelay(message), message);
  }

  /** Asks for another run after {@code delay}. */
  public RetryLater(Duration delay) {
    this(delay, "the route asked to run again later");
  }

  /** Asks for another run after {@code delay}; the reason is shown in the job's timeline. */
  public RetryLater(Duration delay, String reason) {
    super(reason);
    this.delay = delay.isNegative() ? Duration.ZERO : delay;
  }

  /** How long the job waits before it is dispatched again. */
  public Duration delay() {
    return delay;
  }

  private static Duration leadingDelay(String message) {
    return LEADING_PART
        .matcher(message)
        .results()
        .map(
            part ->
                Double.parseDouble(part.group(1))
                    * MILLIS.getOrDefault(part.group(2).toLowerCase(Locale.ROOT), 0L))
        .reduce(Double::sum)
        .map(millis -> Duration.ofMillis(millis.longValue()))
        .orElse(USUAL);
  }
}

package io.waybill.runtime.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people type them: {@code 500ms}, {@code 1.5s}, {@code 1h30m}, {@code 7d}. */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*(\\d{1,12}(?:\\.\\d{1,6})?)\\s*(ms|s|m|h|d)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  /** Ten years: the longest time to live that RabbitMQ takes. */
  public static final Duration LONGEST = Duration.ofDays(3650);

  private Durations() {}

  /**
   * Reads the value of the option or setting {@code name}. A bare number is refused: Camel would
   * take it for milliseconds, and most people for seconds.
   */
  public static Duration parse(String name, String text) {
    String typed = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = PART.matcher(typed);
    BigDecimal millis = BigDecimal.ZERO;
    int end = 0;
    while (part.find()) {
      BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(part.group(2), 0L));
      millis = millis.add(new BigDecimal(part.group(1)).multiply(unit));
      end = part.end();
    }
    if (!typed.equals("0") && (end == 0 || end < typed.length())) {
      throw new BadInput(
          name + " is '" + text + "'; write a duration such as 500ms, 30s, 10m or 7d");
    }
    if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
      throw new BadInput(name + " is " + text + "; the limit is 3650d");
    }
    return Duration.ofMillis(millis.longValue());
  }

  /** Like {@link #parse}, for a duration that cannot be zero. */
  public static Duration parsePositive(String name, String text) {
    Duration duration = parse(name, text);
    if (duration.isZero()) {
      throw new BadInput(name + " must be longer than zero");
    }
    return duration;
  }

  /** The two largest units, such as {@code 1m30s}. */
  public static String format(Duration duration) {
    long s = duration.toSeconds();
    if (s < 10 && duration.toMillisPart() != 0) {
      return duration.toMillis() + "ms";
    } else if (s < 60) {
      return s + "s";
    } else if (s < 3600) {
      return pair(s / 60, "m", s % 60, "s");
    } else if (s < 86_400) {
      return pair(s / 3600, "h", s / 60 % 60, "m");
    }
    return pair(s / 86_400, "d", s / 3600 % 24, "h");
  }

  private static String pair(long large, String largeUnit, long small, String smallUnit) {
    return large + largeUnit + (small == 0 ? "" : small + smallUnit);
  }
}

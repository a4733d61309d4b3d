package io.waybill.job.worker;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** At most {@code count} in any {@code period}, evenly spaced. */
public record Rate(long count, Duration period) {
  /** How late a turn may be taken without delaying the next one. */
  public static final double SLACK_SECONDS = 0.03;

  private static final Pattern FORM = Pattern.compile("\\s*([1-9]\\d{0,8})\\s*/\\s*(\\S.*)");

  /** Reads the option {@code name}, such as {@code 100/1m} or {@code 5/s}. */
  public static Rate parse(String name, String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new BadInput(name + " is '" + text + "'; write a rate such as 100/1m");
    }
    String period = form.group(2);
    return new Rate(
        Long.parseLong(form.group(1)),
        Durations.parsePositive(
            "the period in " + name, Character.isLetter(period.charAt(0)) ? "1" + period : period));
  }

  /** The spacing at which no period holds more than the count, even when a turn is taken late. */
  public double gapSeconds() {
    return (period.toMillis() / 1000.0 + SLACK_SECONDS) / count;
  }
}

package io.waybill.job.submit;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/**
 * When a job is due: not before {@code at}, and not before {@code delay} after its submit. The
 * database works that out, since this machine's clock may be wrong.
 */
public record Due(Instant at, Duration delay) {
  private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

  public Due {
    if (at.isBefore(Instant.EPOCH) || at.isAfter(LATEST)) {
      throw new BadInput("the due time " + at + " is not between 1970 and 9999");
    }
  }

  /** The value of the option {@code name}: a time with its zone, or a delay. */
  public static Due parse(String name, String text) {
    if (text.matches("\\+?[\\d.]+ ?[A-Za-z].*")) {
      return new Due(Instant.EPOCH, Durations.parse(name, text.replaceFirst("^\\+", "")));
    }
    try {
      return new Due(OffsetDateTime.parse(text.replaceFirst(" ", "T")).toInstant(), Duration.ZERO);
    } catch (DateTimeParseException e) {
      throw new BadInput(
          name
              + " is '"
              + text
              + "'; write a time with its zone, such as 2030-01-31T09:00:00Z, or a delay such as 10m");
    }
  }
}

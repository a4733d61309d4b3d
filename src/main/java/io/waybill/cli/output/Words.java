package io.waybill.cli.output;

import io.waybill.ops.inspect.Obstacle;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts, times and commands as people read them. */
public final class Words {
  private Words() {}

  public static String jobs(long count) {
    return Texts.count(count, "job");
  }

  /** The counts that are not zero, such as {@code 3 done, 1 dead}. */
  public static String counts(Map<?, Long> counts) {
    return counts.entrySet().stream()
        .filter(each -> each.getValue() > 0)
        .map(each -> each.getValue() + " " + each.getKey())
        .collect(Collectors.joining(", "));
  }

  /** UTC to the second, in the form that {@code --at} takes; a dash for none. */
  public static String time(@Nullable Instant time) {
    return time == null ? "-" : Instant.ofEpochSecond(time.getEpochSecond()).toString();
  }

  public static String timeLeft(@Nullable Long seconds) {
    return seconds == null ? "unknown" : Durations.format(Duration.ofSeconds(seconds));
  }

  /** {@code text} as one word of a shell command. */
  public static String quoted(Object text) {
    String word = text.toString();
    return word.matches("[\\w./:-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** {@code text} in lines of at most {@code width} characters, broken at spaces if it has any. */
  public static List<String> wrapped(String text, int width) {
    return Pattern.compile("\\S.{0," + (width - 1) + "}(?=\\s|$)|\\S{" + width + "}")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .toList();
  }

  public static String shortened(String text, int most) {
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most)) + "...";
  }

  /** Such as {@code queue a is paused, since TIME: why; what to do}. */
  public static String obstacle(Obstacle obstacle) {
    return obstacle.line(
        (obstacle.since() == null ? "" : ", since " + time(obstacle.since()))
            + (obstacle.until() == null ? "" : ", until " + time(obstacle.until())));
  }
}

package io.waybill.job.worker;

import io.waybill.runtime.text.BadInput;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;

/** When a queue's ticks are: a cron expression, read on the clocks of one zone. */
public final class Schedule {
  private static final int DAY_OF_MONTH = 3;
  private static final int DAY_OF_WEEK = 5;

  /** Every date and day of the week that can meet does so within decades of any start. */
  private static final LocalDateTime ANY_START = LocalDateTime.of(2000, 1, 1, 0, 0);

  private final String cron;
  private final ZoneId zone;

  /** A tick is a time that any of them matches. */
  private final List<CronExpression> expressions;

  private final boolean everyHour;

  private Schedule(String cron, ZoneId zone) {
    this.cron = cron;
    this.zone = zone;
    expressions = inSpringsTerms(cron).stream().map(CronExpression::parse).toList();
    everyHour = nextLocal(ANY_START).filter(this::ticksInEachHourOfItsDay).isPresent();
  }

  /** Refuses a mistake, in a message that starts with {@code owner}. */
  public static Schedule of(String owner, String cron, String zone) {
    String problem;
    try {
      Schedule schedule = new Schedule(cron.strip().replaceAll("\\s+", " "), ZoneId.of(zone));
      if (schedule.nextLocal(ANY_START).isPresent()) {
        return schedule;
      }
      problem = "no date matches it";
    } catch (DateTimeException e) {
      throw new BadInput(owner + " has zone=" + zone + "; name one such as Europe/Berlin or UTC");
    } catch (IllegalArgumentException e) {
      // Spring quotes the expression as it was rewritten for it.
      problem = String.valueOf(e.getMessage()).replaceFirst(" in cron expression .*", "");
    }
    throw new BadInput(owner + " has cron=" + cron + ": " + problem);
  }

  public String cron() {
    return cron;
  }

  public String zone() {
    return zone.getId();
  }

  /** The first tick after {@code after}. */
  public Instant next(Instant after) {
    return everyHour ? nextOnTheClock(after) : nextOnce(after);
  }

  /**
   * Whenever the clocks show a matching time: twice if they repeat it, and never if they skip it.
   */
  private Instant nextOnTheClock(Instant after) {
    ZoneOffset offset = zone.getRules().getOffset(after);
    Instant tick =
        nextLocal(LocalDateTime.ofInstant(after, offset)).orElseThrow().toInstant(offset);
    for (ZoneOffsetTransition change = zone.getRules().nextTransition(after);
        change != null && !tick.isBefore(change.getInstant());
        change = zone.getRules().nextTransition(change.getInstant())) {
      tick =
          nextLocal(change.getDateTimeAfter().minusSeconds(1))
              .orElseThrow()
              .toInstant(change.getOffsetAfter());
    }
    return tick;
  }

  /** A time that the clocks skip comes at the change, and one that they repeat the first time. */
  private Instant nextOnce(Instant after) {
    LocalDateTime from = LocalDateTime.ofInstant(after, zone);
    ZoneOffsetTransition change = zone.getRules().getTransition(from);
    if (change != null && !after.isBefore(change.getInstant())) {
      from = change.getDateTimeBefore().minusSeconds(1);
    }
    LocalDateTime local = nextLocal(from).orElseThrow();
    change = zone.getRules().getTransition(local);
    return change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
  }

  /** The latest tick after {@code last} that {@code now} has reached, or else the next to come. */
  public Instant pending(Instant last, Instant now) {
    Instant tick = next(last);
    // By halves, since a year of downtime may hold millions of ticks. None is between high and now.
    long high = now.getEpochSecond();
    while (tick.getEpochSecond() < high) {
      long middle = (tick.getEpochSecond() + high) / 2;
      Instant later = next(Instant.ofEpochSecond(middle));
      if (later.isAfter(now)) {
        high = middle;
      } else {
        tick = later;
      }
    }
    return tick;
  }

  private boolean ticksInEachHourOfItsDay(LocalDateTime tick) {
    return IntStream.range(0, 24)
        .mapToObj(tick::withHour)
        .allMatch(time -> nextLocal(time.minusSeconds(1)).equals(Optional.of(time)));
  }

  private Optional<LocalDateTime> nextLocal(LocalDateTime after) {
    return expressions.stream()
        .flatMap(each -> Stream.ofNullable(each.next(after)))
        .min(Comparator.naturalOrder());
  }

  private static List<String> inSpringsTerms(String cron) {
    if (cron.startsWith("@")) {
      return List.of(cron);
    }
    List<String> fields = new ArrayList<>(List.of(cron.split(" ")));
    if (fields.size() == 5) {
      fields.add(0, "0");
    } else if (fields.size() != 6) {
      throw new IllegalArgumentException(
          "it needs five fields (minute hour day month weekday), or six with the seconds first");
    }
    // Cron takes a day that either field names, and Spring only one that both do.
    boolean either =
        Stream.of(DAY_OF_MONTH, DAY_OF_WEEK).noneMatch(at -> fields.get(at).matches("[*?].*"));
    // Cron's week starts on Sunday, and Spring's on Monday.
    fields.set(DAY_OF_WEEK, fields.get(DAY_OF_WEEK).replace("*/", "0-6/"));
    return either
        ? List.of(withAny(fields, DAY_OF_MONTH), withAny(fields, DAY_OF_WEEK))
        : List.of(String.join(" ", fields));
  }

  private static String withAny(List<String> fields, int at) {
    List<String> changed = new ArrayList<>(fields);
    changed.set(at, "*");
    return String.join(" ", changed);
  }
}

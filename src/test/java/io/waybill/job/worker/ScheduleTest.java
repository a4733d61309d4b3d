package io.waybill.job.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.text.BadInput;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  /** Berlin went from 2:00 to 3:00 on 30 March 2025, and from 3:00 back to 2:00 on 26 October. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 2 * * *      | Europe/Berlin | 2025-01-01T01:00 | 01-02T01:00 01-03T01:00
          30 2 * * *     | Europe/Berlin | 2025-03-29T12:00 | 03-30T01:00 03-31T00:30
          */30 * * * *   | Europe/Berlin | 2025-03-30T00:15 | 03-30T00:30 03-30T01:00 03-30T01:30
          30 2 * * *     | Europe/Berlin | 2025-10-25T12:00 | 10-26T00:30 10-27T01:30
          30 2 * * *     | Europe/Berlin | 2025-10-26T01:10 | 10-27T01:30
          */30 * * * *   | Europe/Berlin | 2025-10-26T00:15 | 10-26T00:30 10-26T01:00 10-26T01:30 10-26T02:00
          15 * * * *     | Europe/Berlin | 2025-03-30T00:00 | 03-30T00:15 03-30T01:15
          0 */2 * * *    | Europe/Berlin | 2025-10-25T23:00 | 10-26T00:00 10-26T03:00
          0 * * * *      | Australia/Lord_Howe | 2025-04-05T13:30 | 04-05T14:00 04-05T15:30 04-05T16:30
          45 1 * * *     | Australia/Lord_Howe | 2025-04-05T13:30 | 04-05T14:45 04-06T15:15
          15 2 * * *     | Australia/Lord_Howe | 2025-10-04T13:30 | 10-04T15:30 10-05T15:15
          0 0 * * *      | America/Havana      | 2025-03-08T12:00 | 03-09T05:00 03-10T04:00
          0 0 * * *      | America/Havana      | 2025-11-01T12:00 | 11-02T04:00 11-03T05:00
          30 * * * SAT   | America/Santiago    | 2025-04-06T02:00 | 04-06T02:30 04-06T03:30 04-12T04:30
          0 0 13 * FRI   | UTC           | 2025-01-04T00:00 | 01-10T00:00 01-13T00:00 01-17T00:00
          0 0 */2 * FRI  | UTC           | 2025-01-04T00:00 | 01-17T00:00 01-31T00:00
          0 0 * * */2    | UTC           | 2025-01-04T00:00 | 01-05T00:00 01-07T00:00 01-09T00:00 01-11T00:00
          0 0 * * 0      | UTC           | 2025-01-04T00:00 | 01-05T00:00 01-12T00:00
          0 0 * * 6-7    | UTC           | 2025-01-04T00:00 | 01-05T00:00 01-11T00:00
          0 0 31 * *     | UTC           | 2025-01-31T00:00 | 03-31T00:00 05-31T00:00
          0 0 L * ?      | UTC           | 2025-01-31T00:00 | 02-28T00:00
          0 0 9 ? * FRI#2| UTC           | 2025-01-04T00:00 | 01-10T09:00 02-14T09:00
          @daily         | Etc/GMT+5     | 2025-01-04T00:00 | 01-04T05:00
          """)
  void ticksFallWhereCronAndTheZonesClocksPutThem(
      String cron, String zone, String from, String ticks) {
    Schedule schedule = Schedule.of("q", cron, zone);
    Instant at = Instant.parse(from + ":00Z");
    for (String tick : ticks.split(" ", -1)) {
      at = schedule.next(at);
      assertThat(at).isEqualTo("2025-" + tick + ":00Z");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          */30 * * * *    | Australia/Melbourne | 30
          */10 * * * *    | Australia/Lord_Howe | 10
          20 0-23 * * *   | America/Santiago    | 60
          @hourly         | America/Havana      | 60
          0 5/15 * * * *  | Antarctica/Troll    | 15
          """)
  void scheduleForEveryHourKeepsItsPaceThroughTheYear(String cron, String zone, int minutes) {
    Schedule schedule = Schedule.of("q", cron, zone);
    Instant tick = schedule.next(Instant.parse("2027-01-01T00:00:00Z"));
    while (tick.isBefore(Instant.parse("2028-01-01T00:00:00Z"))) {
      Instant expected = tick.plusSeconds(60L * minutes);
      assertThat(schedule.next(tick)).isEqualTo(expected);
      assertThat(schedule.next(expected.minusMillis(1))).isEqualTo(expected);
      tick = expected;
    }
  }

  @Test
  void afterDowntimeTheLatestMissedTickIsPending() {
    Random random = new Random(15);
    for (String cron : List.of("7 */5 * * * *", "30 2 * * *", "0 0 1,15 * MON", "0 0 29 2 *")) {
      Schedule schedule = Schedule.of("q", cron, "Europe/Berlin");
      for (int i = 0; i < 40; i++) {
        Instant last =
            Instant.parse(i % 2 == 0 ? "2025-03-29T00:00:00Z" : "2025-10-25T00:00:00Z")
                .plusMillis(random.nextInt(100_000_000));
        Instant now = last.plusMillis(random.nextInt(100_000_000));
        Instant walked = schedule.next(last);
        while (!schedule.next(walked).isAfter(now)) {
          walked = schedule.next(walked);
        }
        assertThat(schedule.pending(last, now))
            .as("%s from %s to %s", cron, last, now)
            .isEqualTo(walked);
      }
    }
    assertThat(
            Schedule.of("q", "* * * * * *", "UTC")
                .pending(Instant.EPOCH, Instant.parse("2025-01-01T00:00:07.900Z")))
        .isEqualTo("2025-01-01T00:00:07Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 2 * *    | UTC    | q has cron=0 2 * *: it needs five fields
          ''         | UTC    | q has cron=: it needs five fields
          0 25 * * * | UTC    | q has cron=0 25 * * *: Invalid value for HourOfDay
          0 0 30 2 * | UTC    | q has cron=0 0 30 2 *: no date matches it
          0 2 * * *  | Berlin | q has zone=Berlin; name one such as Europe/Berlin
          """)
  void mistakeIsRefusedInOneLine(String cron, String zone, String message) {
    assertThatThrownBy(() -> Schedule.of("q", cron, zone))
        .isInstanceOf(BadInput.class)
        .hasMessageStartingWith(message);
  }
}

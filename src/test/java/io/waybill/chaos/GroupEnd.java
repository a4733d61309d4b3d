package io.waybill.chaos;

import java.time.Instant;
import java.util.List;

/**
 * What was heard of one group's end.
 *
 * @param counts its members that should end done, dead and cancelled, with commas between
 * @param lastFinished when the last of them did
 * @param notices the calls of the jobs that it submitted. One job may call twice
 */
record GroupEnd(String name, String counts, Instant lastFinished, List<Notice> notices) {
  record Notice(String job, String group, String counts, Instant at) {}

  boolean has(Violation violation, Instant deadline) {
    return switch (violation) {
      case LOST ->
          notices.stream()
              .anyMatch(each -> !each.counts.equals(counts) || each.at.isBefore(lastFinished));
      case STUCK -> notices.stream().allMatch(each -> each.at.isAfter(deadline));
      case COMMITTED_TWICE -> notices.stream().map(Notice::job).distinct().count() > 1;
      default -> false;
    };
  }
}

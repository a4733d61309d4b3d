package io.waybill.chaos;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The ways to break a promise under any fault. Each is a column of the report, and must be 0. */
enum Violation {
  LOST,
  STUCK,
  COMMITTED_TWICE,
  ACKED_BEFORE_COMMIT,
  BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED,
  RAN_AGAIN_AFTER_IT_PARKED,
  OUT_OF_TURN;

  /** Judges a job that should have finished by {@code deadline}. See {@link Turn#lane}. */
  boolean isIn(History job, Map<String, List<History>> lanes, Instant deadline) {
    return switch (this) {
      case LOST -> isLost(job);
      case STUCK -> isStuck(job, deadline);
      case COMMITTED_TWICE -> isCommittedTwice(job);
      case ACKED_BEFORE_COMMIT -> isAckedBeforeCommit(job);
      case BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED -> job.purchases().anyBoughtAgain();
      case RAN_AGAIN_AFTER_IT_PARKED -> job.waited() != null && job.waited().anyCallAfterParking();
      case OUT_OF_TURN -> job.turn() != null && job.turn().isOutOf(lanes.get(job.turn().lane()));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /**
   * Gone, cancelled by nobody, or called done without its own call's result, replies, wait or row.
   */
  private static boolean isLost(History job) {
    if (job.row() == null || job.is("cancelled")) {
      return true;
    }
    return job.is("done")
        && (job.calls().stream().noneMatch(call -> call.equals(job.row().result()))
            || !job.purchases().areComplete()
            || (job.waited() != null && !job.waited().isComplete())
            || (job.writes() && job.effects().isEmpty()));
  }

  private static boolean isStuck(History job, Instant deadline) {
    return job.row() != null && job.finishedAt().isAfter(deadline);
  }

  /** Two results, two rows, or a row from an attempt other than the one that the ledger kept. */
  private static boolean isCommittedTwice(History job) {
    return job.results().size() > 1
        || job.effects().size() > 1
        || job.effects().stream()
            .anyMatch(effect -> isFinished(job) && !effect.call().equals(job.row().result()));
  }

  /** A job that is not may commit between the looks at the view and at the rows. */
  private static boolean isFinished(History job) {
    return job.row() != null && job.row().finishedAt() != null;
  }

  private static boolean isAckedBeforeCommit(History job) {
    if (!job.is("done")) {
      return !job.acks().isEmpty();
    }
    Instant committed =
        job.effects().isEmpty() ? job.row().finishedAt() : job.effects().get(0).committedAt();
    return job.acks().stream().anyMatch(ack -> ack.isBefore(committed));
  }
}

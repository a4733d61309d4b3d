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
  OUT_OF_TURN,
  BILLED_TWICE,
  DONE_WITH_A_WRONG_RESULT;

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
      case BILLED_TWICE -> job.purchases().anyBilledTwice();
      case DONE_WITH_A_WRONG_RESULT -> job.is("done") && !hasItsOwnResult(job);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Gone, cancelled by nobody, or called done without its row. */
  private static boolean isLost(History job) {
    return job.row() == null
        || job.is("cancelled")
        || (job.is("done") && job.writes() && job.effects().isEmpty());
  }

  /** That of its own last call, made with its own replies and with what it waited for. */
  private static boolean hasItsOwnResult(History job) {
    if (job.flagged()) {
      return Long.toString(Step.CAUGHT).equals(job.row().result());
    }
    return job.calls().stream().anyMatch(call -> call.equals(job.row().result()))
        && job.purchases().areComplete()
        && (job.waited() == null || job.waited().isComplete());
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

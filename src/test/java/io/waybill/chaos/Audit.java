package io.waybill.chaos;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/** The verdict on some accepted jobs. Each list holds the ids that broke one promise. */
record Audit(
    long accepted,
    long done,
    long dead,
    List<String> lost,
    List<String> stuck,
    List<String> committedTwice,
    List<String> ackedBeforeCommit,
    long repeatedCalls) {

  /** Judges jobs that should all have finished by {@code deadline}. */
  static Audit of(Collection<History> jobs, Instant deadline) {
    return new Audit(
        jobs.size(),
        ids(jobs, job -> job.is("done")).size(),
        ids(jobs, job -> job.is("dead")).size(),
        ids(jobs, Audit::isLost),
        ids(jobs, job -> isStuck(job, deadline)),
        ids(jobs, Audit::isCommittedTwice),
        ids(jobs, Audit::isAckedBeforeCommit),
        jobs.stream().mapToLong(job -> Math.max(0, job.calls().size() - 1)).sum());
  }

  boolean clean() {
    return lost.isEmpty()
        && stuck.isEmpty()
        && committedTwice.isEmpty()
        && ackedBeforeCommit.isEmpty();
  }

  /** Gone, cancelled by nobody, or called done without its own call's result or its row. */
  private static boolean isLost(History job) {
    if (job.row() == null || job.is("cancelled")) {
      return true;
    }
    return job.is("done")
        && (job.calls().stream().noneMatch(call -> call.equals(job.row().result()))
            || (job.writes() && job.effects().isEmpty()));
  }

  private static boolean isStuck(History job, Instant deadline) {
    return job.row() != null
        && (job.row().finishedAt() == null || job.row().finishedAt().isAfter(deadline));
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

  private static List<String> ids(Collection<History> jobs, Predicate<History> test) {
    return jobs.stream().filter(test).map(History::id).sorted().toList();
  }
}

package io.waybill.call.model;

import io.waybill.ledger.jobs.Claim;
import io.waybill.ledger.models.Calls.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** What the latest calls of this process say about a server, where one reply cannot. */
final class Streaks {
  private static final int JOBS_UNTIL_DOWN = 5;
  private static final Duration FIRST_GUESS = Duration.ofSeconds(1);
  private static final Duration LAST_GUESS = Duration.ofMinutes(1);

  private final Set<Long> failedJobs = new HashSet<>();
  private boolean limited;
  private long limitedSinceNanos;

  /** Notes a call's outcome, and says whether the server now seems to fail every job. */
  synchronized boolean isDown(Claim claim, Outcome outcome) {
    if (outcome == Outcome.OK || outcome == Outcome.UNUSABLE) {
      failedJobs.clear();
      limited = false;
    }
    // A job that has failed before may be at fault itself, and such jobs gather at a run's end.
    if ((outcome != Outcome.FAILED && outcome != Outcome.UNKNOWN) || claim.failures() > 0) {
      return false;
    }
    if (failedJobs.size() < JOBS_UNTIL_DOWN) {
      failedJobs.add(claim.seq());
    }
    return failedJobs.size() == JOBS_UNTIL_DOWN;
  }

  /** For a rate limit that names no time: as long again as it has lasted. */
  synchronized Duration guessWait() {
    if (!limited) {
      limited = true;
      limitedSinceNanos = System.nanoTime();
    }
    long lasted = System.nanoTime() - limitedSinceNanos;
    return Duration.ofNanos(
        Math.min(Math.max(lasted, FIRST_GUESS.toNanos()), LAST_GUESS.toNanos()));
  }
}

package io.waybill.chaos;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that was seen of one job from outside.
 *
 * @param writes whether its queue has the {@code onCommit} route
 * @param plannedFailures how often its last step fails with no fault
 * @param unheardFailures how often that step failed once more, because its Python process had lost
 *     its connection and the attempt was sent back
 * @param flagged whether a provider refuses it, so that it must end with what it caught
 * @param row what {@code waybill.jobs} says at the end, if anything
 * @param results every result that the view showed for it at some time
 * @param effects the rows that {@code onCommit} left
 * @param calls the numbers of its last step's calls to the counting service
 * @param acks when acks for it passed the proxy
 * @param waited null if it has no waiting step
 * @param turn null if it has no tenant
 */
record History(
    String id,
    boolean writes,
    int plannedFailures,
    int unheardFailures,
    boolean flagged,
    @Nullable Row row,
    Set<String> results,
    List<Effect> effects,
    List<String> calls,
    Purchases purchases,
    List<Instant> acks,
    @Nullable Wait waited,
    @Nullable Turn turn) {

  record Row(
      String state,
      int attempts,
      @Nullable String result,
      @Nullable String error,
      @Nullable Instant finishedAt) {}

  record Effect(String call, Instant committedAt) {}

  boolean is(String state) {
    return row != null && row.state.equals(state);
  }

  /** The end of time, if it has not. */
  Instant finishedAt() {
    return row == null || row.finishedAt == null ? Instant.MAX : row.finishedAt;
  }

  /** Those beyond what the job makes when no fault meets it. */
  long repeatedCalls() {
    return Math.max(0, calls.size() - 1 - plannedFailures)
        + purchases.repeated()
        + (waited == null ? 0 : Math.max(0, waited.before().size() - 1));
  }

  boolean ranAgain() {
    return repeatedCalls() > unheardFailures
        || (row != null && row.attempts() > 1 + plannedFailures);
  }
}

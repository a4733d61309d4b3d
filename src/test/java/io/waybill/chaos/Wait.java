package io.waybill.chaos;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One job's wait.
 *
 * @param before the calls of the step before it
 * @param parked when the ledger first parked the job, if it did
 * @param due what the wait should give: the signal's value, or the children's results in order
 * @param least how long it must last
 * @param carried what the committed attempt had at its last step: the number of a call before the
 *     wait, and then what the wait gave
 * @param wentOnAt when that step called
 */
record Wait(
    List<Span> before,
    @Nullable Parked parked,
    List<String> due,
    Duration least,
    List<String> carried,
    Instant wentOnAt) {
  record Parked(int attempt, Instant at) {}

  /** The call of the attempt that parked. */
  Optional<Span> kept() {
    return before.stream().filter(call -> carried.indexOf(call.number()) == 0).findAny();
  }

  /** Whether the job went on with its own state and with what it waited for, and not too soon. */
  boolean isComplete() {
    return kept().filter(call -> !wentOnAt.isBefore(call.to().plus(least))).isPresent()
        && carried.subList(1, carried.size()).equals(due);
  }

  /** An earlier attempt may be a frozen worker's, which can call at any time. */
  boolean anyCallAfterParking() {
    return parked != null
        && before.stream()
            .anyMatch(call -> call.from().isAfter(parked.at) && call.attempt() >= parked.attempt);
  }
}

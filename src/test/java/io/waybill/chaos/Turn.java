package io.waybill.chaos;

import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * One job among those of its tenant.
 *
 * @param place its number in the order of their submits
 * @param firstCall that of any of its attempts, or the end of time
 * @param committed the calls of those attempts that parked it or gave its result. Only they surely
 *     held their claim throughout: the call of a killed or frozen worker outlives its place
 */
record Turn(Queue queue, String tenant, int place, Instant firstCall, List<Span> committed) {
  /** Whether it took a place beyond the cap, or began before an earlier job had ended. */
  boolean isOutOf(Collection<History> jobs) {
    List<History> own =
        jobs.stream()
            .filter(
                job ->
                    job.turn() != null
                        && job.turn().queue == queue
                        && job.turn().tenant.equals(tenant))
            .toList();
    if (queue == Queue.ORDERED) {
      return own.stream()
          .anyMatch(job -> job.turn().place < place && job.finishedAt().isAfter(firstCall));
    }
    List<Span> all = own.stream().flatMap(job -> job.turn().committed.stream()).toList();
    return committed.stream()
        .anyMatch(
            call -> all.stream().filter(other -> other.isOpenAt(call.from())).count() > Queue.CAP);
  }
}

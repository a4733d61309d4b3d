package io.waybill.chaos;

import java.time.Instant;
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
  /** The same for all the jobs that take turns with it. */
  String lane() {
    return queue + "/" + tenant;
  }

  /** Whether it took a place beyond its lane's cap, or began before an earlier job had ended. */
  boolean isOutOf(List<History> own) {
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

package io.waybill.chaos;

import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The jobs that a schedule submits each second. A tick may be skipped, but has at most one job. */
final class Ticks {
  static final String PREFIX = "tick-";

  private final Rig rig;
  private final Observer observer;

  Ticks(Rig rig) {
    this.rig = rig;
    observer = new Observer(rig, PREFIX, rig.service.log);
  }

  /** Since a tick waits for the last one's job, this also shows that none of them is stuck. */
  void awaitOneAfter(Instant time) {
    Patience.until(
        "a tick",
        () ->
            !rig.service
                .calls(
                    call ->
                        call.at().isAfter(time)
                            && observer.owns(call.job())
                            && Instant.parse(call.job().substring(PREFIX.length())).isAfter(time))
                .isEmpty());
  }

  /**
   * Of the ticks that the service has heard of or the ledger holds. A second job has another id.
   */
  Outcome outcome() {
    var ids = new HashSet<String>();
    observer.calls().forEach(call -> ids.add(call.job()));
    ids.addAll(observer.rows().keySet());
    Patience.until("the last tick", () -> Collections.disjoint(observer.unfinished(), ids));
    var load = new Load(rig, PREFIX, 0);
    load.accept(
        ids.stream()
            .map(id -> new Job(Queue.TICKS, id, Kind.ONE_CALL, 0, Step.Trick.NONE, 0, "0"))
            .toList());
    List<History> jobs = observer.histories(load);
    Audit audit = Audit.of(jobs, List.of(), Instant.now());
    List<String> breaches =
        Outcome.breaches(
            load, jobs, audit, Set.of(), observer.where("interruptions > 0")::contains);
    Outcome.note(breaches, "ticks had a second job", jobs, job -> !job.id().endsWith("Z"));
    return new Outcome("the schedule", audit, Duration.ZERO, breaches);
  }
}

package io.waybill.chaos;

import io.waybill.support.Fault;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PostgreSQL dies, and a standby that streamed from it takes its address and is promoted. */
final class StandbyFaults {
  private StandbyFaults() {}

  /** The held calls all end at once, so the primary dies among commits. */
  static void synchronous(Episode episode) throws Exception {
    Servers servers = episode.rig.servers;
    servers.addStandby("sync");
    try (Fault held = episode.holdCalls()) {
      episode.backlog(40);
    }
    try (Fault readOnly = servers.failOver()) {
      episode.sleep(episode.pace.seconds(10, 1));
    }
    episode.healed();
    episode.awaitProgress();
  }

  /**
   * The standby knows one round of tied jobs, and misses their signals, parkings, turns and ends.
   * It misses a second round wholly, and also a backlog whose messages the broker still has.
   */
  static void lagging(Episode episode) throws Exception {
    Rig rig = episode.rig;
    TiedLoad tied = episode.load.tied;
    try (Fault unbatched = episode.beforeRestore();
        Fault paused = tied.pause()) {
      rig.servers.addStandby("async");
      try (Fault held = rig.service.hold()) {
        tied.round();
        episode.sleep(Duration.ofSeconds(1));
        rig.servers.lagStandby();
      }
      tied.round();
      tied.pause();
      episode.awaitFinished(tied.accepted().keySet());
      Patience.until("the groups' ends", () -> episode.observer.heardEveryGroupEnd(episode.load));
      List<Long> before = counts(rig);

      Job ofTenant = episode.load.job(Queue.CAPPED, 0);
      var adopted = new ArrayList<>(List.of(ofTenant.id()));
      try (Fault held = episode.holdCalls()) {
        adopted.addAll(episode.backlog(40));
        rig.database.execute(
            "SELECT waybill.submit(?, ?, ?::jsonb, tenant => 'forgotten')",
            ofTenant.queue().toString(),
            ofTenant.id(),
            ofTenant.json());
        episode.load.accept(List.of(ofTenant));
        episode.awaitSlotsHeld(1);
        episode.awaitCall(ofTenant);
        try (Fault readOnly = rig.servers.failOver()) {
          Set<String> finished = episode.observer.goBackToStandby();
          episode.mayRepeat(id -> !finished.contains(id));
          List<Long> after = counts(rig);
          episode.expect(
              IntStream.range(0, after.size()).allMatch(i -> after.get(i) < before.get(i))
                  && episode.observer.unfinished().stream().anyMatch(tied::owns),
              "the standby had " + after + " of " + before + ", so nothing was shown");
        }
      }
      episode.healed();
      episode.load.submit(
          episode.load.accepted().stream()
              .filter(job -> !adopted.contains(job.id()) && !tied.owns(job.id()))
              .toList());
      tied.sendAllAgain();
      Patience.until(
          "the adopted jobs", () -> episode.observer.in("done", "dead").containsAll(adopted));
      episode.expect(
          rig.database.column("SELECT id FROM waybill.jobs WHERE tenant = 'forgotten'").isEmpty(),
          "a message gave its job a tenant");
    }
  }

  /** Of jobs, parkings, children, and jobs that have had their turn. */
  private static List<Long> counts(Rig rig) {
    return Stream.of(
            "job",
            "event WHERE kind = 'parked'",
            "job WHERE parent IS NOT NULL",
            "jobs WHERE tenant IS NOT NULL AND started_at IS NOT NULL")
        .map(rows -> rig.database.number("SELECT count(*) FROM waybill." + rows))
        .toList();
  }
}

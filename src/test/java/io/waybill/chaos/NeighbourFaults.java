package io.waybill.chaos;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Jobs and queues that are in trouble or in great number. They must hold up no others. */
final class NeighbourFaults {
  /** A first batch of 1,000 from each relay, and then a probe every few seconds. */
  private static final int PUBLISHES_WITHOUT_A_QUEUE = 2100;

  private NeighbourFaults() {}

  static void flood(Episode episode) throws Exception {
    declareBulk(episode);
    Instant start = Instant.now();
    int jobs = episode.pace.pick(95_000, 5000);
    String prefix = storeBulk(episode, jobs);
    Patience.until(
        "the flood to go out", () -> countBulk(episode, prefix, "state = 'pending'") == 0);
    episode.expectUnhindered(start, 5);
    drainBulk(episode, prefix, jobs);
  }

  static void unbound(Episode episode) throws Exception {
    Rig rig = episode.rig;
    declareBulk(episode);
    try (Connection connection = rig.servers.amqp()) {
      Channel channel = connection.createChannel();
      channel.queueDelete(Queue.BULK.toString());
      // These have workers, which bind them again when a publish is returned.
      for (Queue queue : Queue.TIED) {
        channel.queueUnbind(queue.toString(), "waybill", queue.toString());
      }
    }
    Instant start = Instant.now();
    int jobs = episode.pace.pick(40_000, 5000);
    String prefix = storeBulk(episode, jobs);
    episode.sleep(episode.pace.seconds(60, 5));
    int returned = rig.wire.since(start, frame -> frame.is(Frame.Kind.RETURN)).size();
    episode.expect(
        returned > 0 && returned <= PUBLISHES_WITHOUT_A_QUEUE, returned + " jobs were returned");
    episode.expectUnhindered(start, 5);
    drainBulk(episode, prefix, jobs);
  }

  /** The queue is paused, or a claim would make the missing confirm moot. */
  static void unconfirmed(Episode episode) throws Exception {
    Rig rig = episode.rig;
    List<Job> jobs = episode.load.jobs(Queue.NARROW, episode.pace.pick(30, 3));
    Set<String> ids = Set.copyOf(Load.ids(jobs));
    rig.command("pause", Queue.NARROW);
    Instant start = Instant.now();
    try (Fault lost =
        rig.wire.everywhere(
            proxy ->
                proxy.drop(
                    f -> f.is(Frame.Kind.CONFIRM) && !Collections.disjoint(f.messageIds(), ids)))) {
      for (Job job : jobs) {
        episode.load.submit(List.of(job));
        episode.sleep(Duration.ofSeconds(1));
      }
      episode.expectUnhindered(start, 5);
      episode.expect(
          !Collections.disjoint(episode.observer.in("pending"), ids),
          "every job was confirmed, so nothing was shown");
    }
    rig.command("resume", Queue.NARROW);
    episode.healed();
  }

  static void cancelledUnderRate(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Child worker = rig.fleet.startSpecial();
    rig.command("pause", Queue.RATED);
    List<Job> unwanted = episode.load.jobs(Queue.RATED, 300);
    List<String> cancelled = Load.ids(unwanted);
    episode.load.store(unwanted);
    episode.awaitConfirmed(cancelled);
    rig.command("cancel", Queue.RATED, cancelled.toArray(String[]::new));
    List<String> wanted = episode.load.submit(episode.load.jobs(Queue.RATED, 1));
    rig.command("resume", Queue.RATED);
    episode.healed();
    episode.mustRecoverWithin(Duration.ofSeconds(15));
    episode.awaitFinished(wanted);
    episode.expect(
        rig.service.calls(call -> cancelled.contains(call.job())).isEmpty(), "a cancelled job ran");
    rig.fleet.stop(worker).orFail();
  }

  /** Leaves the queue known, and with no worker. */
  private static void declareBulk(Episode episode) {
    episode.rig.fleet.stop(episode.rig.fleet.startSpecial()).orFail();
  }

  /** Returns the start of their ids. They are too many for the audit's look every second. */
  private static String storeBulk(Episode episode, int jobs) {
    String prefix = Servers.uniqueName("bulk");
    episode.rig.database.execute(
        "SELECT count(waybill.submit(?, ? || n, '1')) FROM generate_series(1, ?) n",
        Queue.BULK.toString(),
        prefix + "-",
        jobs);
    return prefix;
  }

  private static void drainBulk(Episode episode, String prefix, int jobs) {
    Child worker = episode.rig.fleet.startSpecial();
    episode.healed();
    Patience.until(
        "the bulk to drain", () -> countBulk(episode, prefix, "finished_at IS NULL") == 0);
    long once = countBulk(episode, prefix, "state = 'done' AND attempts = 1");
    episode.expect(once == jobs, once + " of " + jobs + " were done at their first attempt");
    episode.rig.fleet.stop(worker).orFail();
  }

  private static long countBulk(Episode episode, String prefix, String condition) {
    String sql = "SELECT count(*) FROM waybill.jobs WHERE starts_with(id, ?) AND " + condition;
    return episode.rig.query(sql, row -> row.getLong(1), prefix).get(0);
  }
}

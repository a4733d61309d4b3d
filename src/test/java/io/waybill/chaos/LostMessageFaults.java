package io.waybill.chaos;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;

/** Messages that the broker confirmed and then lost. The ledger has to bring them back. */
final class LostMessageFaults {
  private interface Loss {
    void inflict() throws Exception;
  }

  private interface QueueLoss {
    int messagesLost(Channel channel, String queue) throws IOException;
  }

  private static final QueueLoss PURGE =
      (channel, queue) -> channel.queuePurge(queue).getMessageCount();

  /** For each loaded queue, twice what the workers' prefetch buffers take. */
  private static final int STANDING = 64;

  private LostMessageFaults() {}

  static void purge(Episode episode) throws Exception {
    lose(episode, fromQueues(episode, PURGE));
  }

  /** The queues never run empty after the purge, and their newest jobs are always fresh. */
  static void purgeUnderBacklog(Episode episode) throws Exception {
    Set<String> before;
    try (Fault slow = episode.rig.service.slowDown(1000)) {
      try (Fault held = episode.holdCalls()) {
        episode.backlog(STANDING);
        fromQueues(episode, PURGE).inflict();
        before = Set.copyOf(Load.ids(episode.load.accepted()));
        episode.healed();
        episode.backlog(STANDING);
      }
      episode.mustRecoverWithin(Duration.ofMinutes(2));
      Patience.until(
          "the purged jobs",
          () -> {
            Set<String> unfinished = episode.observer.unfinished();
            long newer = unfinished.stream().filter(id -> !before.contains(id)).count();
            episode.load.burst(Math.max(0, STANDING - (int) newer / Queue.LOADED.size()));
            return Collections.disjoint(unfinished, before);
          });
    }
  }

  static void delete(Episode episode) throws Exception {
    lose(
        episode,
        fromQueues(episode, (channel, queue) -> channel.queueDelete(queue).getMessageCount()));
  }

  static void wipe(Episode episode) throws Exception {
    lose(episode, () -> episode.rig.servers.wipe("rabbit1").close());
  }

  private static Loss fromQueues(Episode episode, QueueLoss loss) {
    return () -> {
      try (Connection connection = episode.rig.servers.amqp()) {
        Channel channel = connection.createChannel();
        for (Queue queue : Queue.LOADED) {
          int lost = loss.messagesLost(channel, queue.toString());
          episode.expect(lost > 0, queue + " was empty, so nothing was shown");
        }
        for (Queue queue : Queue.TIED) {
          loss.messagesLost(channel, queue.toString());
        }
      }
    };
  }

  private static void lose(Episode episode, Loss loss) throws Exception {
    try (Fault held = episode.holdCalls()) {
      episode.backlog(episode.pace.pick(200, episode.pace.overPrefetch()));
      loss.inflict();
    }
    episode.healed();
    episode.mustRecoverWithin(Duration.ofMinutes(2));
    // Under load, because a steady stream of new jobs must not hide the missing ones.
    episode.awaitFinished(Load.ids(episode.load.accepted()));
  }
}

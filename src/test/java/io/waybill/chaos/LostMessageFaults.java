package io.waybill.chaos;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.support.Fault;
import java.io.IOException;
import java.time.Duration;

/** Messages that the broker confirmed and then lost. The ledger has to bring them back. */
final class LostMessageFaults {
  private interface Loss {
    void inflict() throws Exception;
  }

  private interface QueueLoss {
    int messagesLost(Channel channel, String queue) throws IOException;
  }

  private LostMessageFaults() {}

  static void purge(Episode episode) throws Exception {
    loseFromQueues(episode, (channel, queue) -> channel.queuePurge(queue).getMessageCount());
  }

  static void delete(Episode episode) throws Exception {
    loseFromQueues(episode, (channel, queue) -> channel.queueDelete(queue).getMessageCount());
  }

  static void wipe(Episode episode) throws Exception {
    lose(episode, () -> episode.rig.servers.wipe("rabbit1").close());
  }

  private static void loseFromQueues(Episode episode, QueueLoss loss) throws Exception {
    lose(
        episode,
        () -> {
          try (Connection connection = episode.rig.servers.amqp()) {
            Channel channel = connection.createChannel();
            for (Queue queue : Queue.LOADED) {
              int lost = loss.messagesLost(channel, queue.toString());
              episode.expect(lost > 0, queue + " was empty, so nothing was shown");
            }
          }
        });
  }

  private static void lose(Episode episode, Loss loss) throws Exception {
    try (Fault held = episode.holdCalls()) {
      episode.backlog(episode.pace.pick(200, 50));
      loss.inflict();
    }
    episode.healed();
    episode.mustRecoverWithin(Duration.ofMinutes(2));
    // Under load, because a steady stream of new jobs must not hide the missing ones.
    episode.awaitFinished(Load.ids(episode.load.accepted()));
  }
}

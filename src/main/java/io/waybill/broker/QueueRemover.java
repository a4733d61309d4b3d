package io.waybill.broker;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.waybill.broker.connection.BrokerUrl;
import io.waybill.broker.connection.Channels;
import io.waybill.broker.connection.Link;
import io.waybill.broker.connection.Topology;
import io.waybill.job.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes a work queue and its dead-letter queue from the broker, on a connection of its own. */
public final class QueueRemover implements AutoCloseable {
  private static final int PREFETCH = 200;
  private static final long QUIET_MILLIS = 100;
  private static final long SLOWEST_MESSAGE_MILLIS = 10_000;

  /** All that is kept of a message, whose body may be large. */
  private record Seen(long tag, @Nullable String id) {}

  private final Link link;
  private final String queue;

  public QueueRemover(String url, String queue) {
    this.link = new Link(new BrokerUrl(url), "waybill queue delete", made -> {});
    this.queue = queue;
  }

  public boolean exists() {
    return exists(queue);
  }

  /**
   * Deletes both queues, or answers why not. No count can tell a message that is left over from a
   * finished job from a job that nobody has seen, so they are read, and the left-overs are dropped.
   *
   * @param allKnown whether each of some message ids is that of a finished job
   */
  public Optional<String> remove(Predicate<List<String>> allKnown) {
    List<String> both =
        Stream.of(queue, Topology.deadLetterQueue(queue)).filter(this::exists).toList();
    Channel channel = link.newChannel();
    try {
      channel.basicQos(PREFETCH);
      for (String name : both) {
        if (channel.consumerCount(name) > 0) {
          return Optional.of(name + " has a consumer on the broker; stop that first");
        } else if (!dropKnown(channel, name, allKnown)) {
          return Optional.of(
              name
                  + " holds messages on the broker that the ledger has never seen; let a worker"
                  + " take them, or purge them there");
        }
      }
      for (String name : both) {
        channel.queueDelete(name);
      }
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw link.explain(e);
    } catch (IOException | ShutdownSignalException e) {
      throw link.explain(e);
    } finally {
      // Gives back whatever was not acked.
      Channels.close(channel);
    }
  }

  private boolean exists(String name) {
    return new Topology(link).readyMessages(name).isPresent();
  }

  private static boolean dropKnown(Channel channel, String name, Predicate<List<String>> allKnown)
      throws IOException, InterruptedException {
    long left = channel.messageCount(name);
    if (left == 0) {
      return true;
    }
    BlockingQueue<Seen> arrived = new LinkedBlockingQueue<>();
    channel.basicConsume(
        name,
        (consumer, message) ->
            arrived.add(
                new Seen(
                    message.getEnvelope().getDeliveryTag(),
                    message.getProperties().getMessageId())),
        consumer -> {});
    while (true) {
      // Also after the last that was counted, since more may have come. Some may have expired.
      Seen first =
          arrived.poll(left > 0 ? SLOWEST_MESSAGE_MILLIS : QUIET_MILLIS, TimeUnit.MILLISECONDS);
      if (first == null) {
        return channel.messageCount(name) == 0 && arrived.isEmpty();
      }
      List<Seen> batch = new ArrayList<>(List.of(first));
      arrived.drainTo(batch);
      List<String> ids =
          batch.stream()
              .flatMap(each -> Stream.ofNullable(each.id()))
              .filter(id -> Limits.idProblem(id) == null)
              .toList();
      if (ids.size() < batch.size() || !allKnown.test(ids)) {
        return false;
      }
      for (Seen each : batch) {
        channel.basicAck(each.tag(), false);
      }
      left -= batch.size();
    }
  }

  @Override
  public void close() {
    link.close();
  }
}

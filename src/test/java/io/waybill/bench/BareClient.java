package io.waybill.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.support.Servers;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** The ceiling: the AMQP client with confirms and an ack per message, and no database or Camel. */
final class BareClient implements Contestant {
  private final AtomicReference<Results> acked =
      new AtomicReference<>(new Results(0, Instant.EPOCH));
  private final Connection consuming = Servers.shared().amqp();
  private final Sender sender;

  BareClient(Site site, Runnable step) throws Exception {
    site.declareQuorumQueue();
    sender = Clients.inBatches(() -> new AmqpSender(site, ""));
    Channel channel = consuming.createChannel();
    channel.basicQos(2000);
    channel.basicConsume(
        site.queue,
        (tag, delivery) -> {
          step.run();
          channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
          acked.updateAndGet(before -> new Results(before.count() + 1, Instant.now()));
        },
        tag -> {});
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    sender.submit(from, jobs);
  }

  @Override
  public Results results() {
    return acked.get();
  }

  @Override
  public void close() throws Exception {
    sender.close();
    consuming.close();
  }
}

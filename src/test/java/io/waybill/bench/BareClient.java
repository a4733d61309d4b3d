package io.waybill.bench;

import com.rabbitmq.client.Channel;
import java.util.concurrent.atomic.AtomicLong;

/** The ceiling: the AMQP client acking each message, with no database and no Camel. */
final class BareClient implements Contestant {
  private final Site site;
  private final Runnable step;
  private final AtomicLong acked = new AtomicLong();
  private final Channel channel;
  private String consumer;

  BareClient(Site site, Runnable step) throws Exception {
    this.site = site;
    this.step = step;
    site.declareQuorumQueue();
    channel = site.amqp.createChannel();
    channel.basicQos(2000);
  }

  @Override
  public void fill(long from, int jobs) throws Exception {
    site.publish(from, jobs);
  }

  @Override
  public void start() throws Exception {
    consumer =
        channel.basicConsume(
            site.queue,
            (tag, delivery) -> {
              step.run();
              channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
              acked.incrementAndGet();
            },
            tag -> {});
  }

  @Override
  public void stop() throws Exception {
    channel.basicCancel(consumer);
  }

  @Override
  public long finished() {
    return acked.get();
  }

  @Override
  public void close() throws Exception {
    channel.close();
  }
}

package io.waybill.bench;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;

/** A plain client on a channel of its own: persistent, mandatory messages, then their confirms. */
final class AmqpSender implements Sender {
  private final Channel channel;
  private final String exchange;
  private final String queue;

  AmqpSender(Site site, String exchange) throws Exception {
    this.exchange = exchange;
    queue = site.queue;
    channel = site.amqp.createChannel();
    channel.confirmSelect();
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    for (long n = from; n < from + jobs; n++) {
      var properties = new AMQP.BasicProperties.Builder().deliveryMode(2).messageId(Site.id(n));
      channel.basicPublish(
          exchange, queue, /* mandatory= */ true, properties.build(), Site.PAYLOAD);
    }
    channel.waitForConfirmsOrDie();
  }

  @Override
  public void close() throws Exception {
    channel.close();
  }
}

package io.waybill.broker;

import com.rabbitmq.client.Channel;
import io.waybill.broker.connection.Channels;
import io.waybill.broker.connection.Link;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Asks the broker for a reply, which tells of a silent connection sooner than heartbeats do. */
public final class BrokerPing {
  private final Link link;
  private @Nullable Channel channel;

  BrokerPing(Link link) {
    this.link = link;
  }

  /** One round trip that changes nothing and needs no permission. For use by one thread. */
  public void send() {
    if (channel == null || !channel.isOpen()) {
      channel = link.newChannel();
    }
    try {
      channel.basicQos(1);
    } catch (IOException | RuntimeException e) {
      Channels.close(channel);
      throw link.explain(e);
    }
  }
}

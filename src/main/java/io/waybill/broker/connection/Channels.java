package io.waybill.broker.connection;

import com.rabbitmq.client.Channel;
import java.io.IOException;

/** Closing a channel that may be broken already. */
public final class Channels {
  private Channels() {}

  public static void close(Channel channel) {
    try {
      channel.abort();
    } catch (IOException | RuntimeException alreadyGone) {
      // Gone is what was wanted.
    }
  }
}

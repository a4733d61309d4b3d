package io.waybill.broker;

import com.rabbitmq.client.Channel;
import java.io.IOException;

/** Closing a channel that may be broken already. */
final class Channels {
  private Channels() {}

  static void close(Channel channel) {
    try {
      channel.abort();
    } catch (IOException | RuntimeException alreadyGone) {
      // Gone is what was wanted.
    }
  }
}

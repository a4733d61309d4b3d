package io.waybill.broker.connection;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.impl.DefaultExceptionHandler;
import io.waybill.runtime.Halt;

/** The client's handler, without a stack trace for each lost connection: the outage log has it. */
final class QuietExceptionHandler extends DefaultExceptionHandler {
  @Override
  public void handleUnexpectedConnectionDriverException(Connection connection, Throwable failure) {
    Halt.ifOutOfMemory(failure);
  }

  @Override
  public void handleConsumerException(
      Channel channel,
      Throwable failure,
      com.rabbitmq.client.Consumer consumer,
      String tag,
      String method) {
    Halt.ifOutOfMemory(failure);
    super.handleConsumerException(channel, failure, consumer, tag, method);
  }
}

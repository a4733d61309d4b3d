package io.waybill.broker;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.impl.DefaultExceptionHandler;

/** The client's handler, without a stack trace for each lost connection: the outage log has it. */
final class QuietExceptionHandler extends DefaultExceptionHandler {
  @Override
  public void handleUnexpectedConnectionDriverException(Connection connection, Throwable failure) {}
}

package io.waybill.broker.connection;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import io.waybill.runtime.Burst;
import io.waybill.runtime.Proxies;
import java.io.IOException;

/**
 * Connections whose publishes and acks share a flush within a {@link Burst}. The client would make
 * a system call for each, and the broker would wake for each.
 */
class BurstingFactory extends ConnectionFactory {
  @Override
  protected synchronized FrameHandlerFactory createFrameHandlerFactory() throws IOException {
    FrameHandlerFactory sockets = super.createFrameHandlerFactory();
    return (address, name) -> bursting(sockets.create(address, name));
  }

  private static FrameHandler bursting(FrameHandler socket) {
    Runnable flush =
        () -> {
          try {
            socket.flush();
          } catch (IOException broken) {
            // The reading thread finds it closed, and ends the connection.
            socket.close();
          }
        };
    return Proxies.of(
        FrameHandler.class,
        (proxy, method, arguments) ->
            method.getName().equals("flush") && Burst.defer(flush)
                ? null
                : Proxies.forward(socket, method, arguments));
  }
}

package io.waybill.broker.connection;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Makes connections, and refuses a broker that no waiting would make usable. */
final class BrokerConnections extends ConnectionFactory {
  /** Before 3.10, a quorum queue has no expiry, and can lose what it dead-letters. */
  private static final Pattern TOO_OLD = Pattern.compile("([12]|3\\.\\d)\\..*");

  /** Every other overload ends here. */
  @Override
  public Connection newConnection(ExecutorService executor, AddressResolver hosts, String name)
      throws IOException, TimeoutException {
    Connection connection;
    try {
      connection = super.newConnection(executor, hosts, name);
    } catch (IOException e) {
      if (Texts.rootMessage(e).startsWith("No compatible authentication mechanism")) {
        throw ServerFailure.refusal(
            "the broker does not offer this way to log in; enable it there, or mend"
                + " auth_mechanism in WAYBILL_AMQP_URL",
            e);
      }
      throw e;
    }
    if (!FrameHooks.tookHold(connection)) {
      connection.abort(getConnectionTimeout());
      throw ServerFailure.refusal(
          "this version of com.rabbitmq:amqp-client does not let Waybill see its frames; use the"
              + " version that Waybill's pom names",
          null);
    }
    String product = String.valueOf(connection.getServerProperties().get("product"));
    String version = String.valueOf(connection.getServerProperties().get("version"));
    if (product.equals("RabbitMQ") && TOO_OLD.matcher(version).matches()) {
      connection.abort(getConnectionTimeout());
      throw ServerFailure.refusal(
          "the broker is RabbitMQ " + Texts.oneLine(version) + "; upgrade it to 3.10 or later",
          null);
    }
    return connection;
  }

  @Override
  protected synchronized FrameHandlerFactory createFrameHandlerFactory() throws IOException {
    FrameHandlerFactory sockets = super.createFrameHandlerFactory();
    return (address, name) -> FrameHooks.around(sockets.create(address, name));
  }
}

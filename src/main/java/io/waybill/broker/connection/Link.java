package io.waybill.broker.connection;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.amqp.rabbit.connection.SimpleConnection;

/**
 * One connection to the broker, made again when it is next needed. To Spring it is a connection
 * factory whose channels are the client's own: Spring's cached channel is a proxy that reopens
 * itself, and on the new channel a late tag would name another job.
 */
public final class Link extends AbstractConnectionFactory {
  private static final int CLOSE_MILLIS = 2000;

  private final BrokerUrl url;
  private final String name;
  private final Consumer<Connection> onOpen;
  private volatile @Nullable Connection connection;
  private volatile @Nullable Socket socket;
  private volatile boolean closed;

  public Link(BrokerUrl url, String name, Consumer<Connection> onOpen) {
    super(url.newFactory());
    this.url = url;
    this.name = name;
    this.onOpen = onOpen;
    ConnectionFactory factory = getRabbitConnectionFactory();
    factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(made -> socket = made));
  }

  public Connection open() {
    Connection current = connection;
    return current != null && current.isOpen() ? current : reopen();
  }

  public Channel newChannel() {
    try {
      return open().openChannel().orElseThrow(() -> new IOException("no channel is left"));
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  public ServerFailure explain(Throwable failure) {
    Halt.ifOutOfMemory(failure);
    return BrokerErrors.explain("the broker at " + url, failure);
  }

  @Override
  public org.springframework.amqp.rabbit.connection.Connection createConnection() {
    return new SimpleConnection(open(), CLOSE_MILLIS) {
      @Override
      public void close() {
        // Spring closes its connection with each consumer, and this one is shared.
      }
    };
  }

  /** Drops the connection with no goodbye, which a broker that has stopped reading cannot hear. */
  public void cut() {
    try (Socket open = socket) {
      if (open != null && !open.isClosed()) {
        open.setSoLinger(true, 0);
      }
    } catch (IOException e) {
      logger.debug("The socket was already broken: " + Texts.rootMessage(e));
    }
  }

  public void close() {
    closed = true;
    Connection current = connection;
    if (current != null) {
      current.abort(CLOSE_MILLIS);
    }
  }

  private synchronized Connection reopen() {
    Connection current = connection;
    if (current != null && current.isOpen()) {
      return current;
    }
    if (closed) {
      throw ServerFailure.outage("Waybill has stopped", null);
    }
    try {
      List<Address> addresses = new ArrayList<>(url.addresses());
      Collections.shuffle(addresses);
      current = getRabbitConnectionFactory().newConnection(addresses, name);
    } catch (IOException | TimeoutException | RuntimeException e) {
      throw explain(e);
    }
    onOpen.accept(current);
    connection = current;
    return current;
  }
}

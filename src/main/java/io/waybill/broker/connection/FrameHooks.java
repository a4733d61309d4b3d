package io.waybill.broker.connection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MalformedFrameException;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.SocketFrameHandler;
import io.waybill.runtime.Burst;
import io.waybill.runtime.Proxies;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the client and its socket, for the two things that the client has no setting for.
 * A host may bring another version of the client, so this calls only what all since 5.22 share.
 */
final class FrameHooks implements InvocationHandler {
  private final SocketFrameHandler socket;

  /** Set before the reading thread hands on the first reply. */
  private boolean hasRead;

  /** The same object each time, so that a burst runs it once. */
  private volatile @Nullable Runnable flush;

  private FrameHooks(SocketFrameHandler socket) {
    this.socket = socket;
  }

  static FrameHandler around(FrameHandler socket) {
    return Proxies.of(FrameHandler.class, new FrameHooks((SocketFrameHandler) socket));
  }

  /** Whether the handshake, which both reads and flushes, went through both hooks. */
  static boolean tookHold(Connection connection) {
    return connection instanceof AMQConnection made
        && Proxies.isHandledBy(made.getFrameHandler(), FrameHooks.class)
        && Proxy.getInvocationHandler(made.getFrameHandler()) instanceof FrameHooks hooks
        && hooks.hasRead
        && hooks.flush != null;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (method.getName().equals("readFrame")) {
      return readFrame();
    } else if (method.getName().equals("flush") && Burst.defer(laterFlush(method))) {
      return null;
    }
    return Proxies.forward(socket, method, arguments);
  }

  /**
   * Reads content headers, and leaves every other frame to the client. The client closes its
   * connection on a header that it cannot decode, or that is larger than the agreed frame size,
   * which the broker ignores when it adds {@code x-death}. The message would be delivered again, so
   * one sender could stop every queue of a worker.
   */
  private @Nullable Frame readFrame() throws IOException {
    hasRead = true;
    DataInputStream in = socket.getInputStream();
    in.mark(1);
    int type;
    try {
      type = in.readUnsignedByte();
    } catch (SocketTimeoutException silence) {
      // The client counts these as missed heartbeats.
      return null;
    }
    if (type != AMQP.FRAME_HEADER) {
      in.reset();
      return socket.readFrame();
    }
    int channel = in.readUnsignedShort();
    // This takes memory as the bytes arrive, not for the size that is claimed.
    byte[] header = in.readNBytes(in.readInt());
    if (in.readUnsignedByte() != AMQP.FRAME_END) {
      throw new MalformedFrameException("a content header does not end where its size says");
    }
    ContentHeaders.makeDecodable(header);
    return new Frame(type, channel, header);
  }

  /**
   * Publishes and acks share a flush within a {@link Burst}. The client would make a system call
   * for each, and the broker would wake for each.
   */
  private Runnable laterFlush(Method method) {
    Runnable known = flush;
    if (known == null) {
      // Newer clients take a listener, which Waybill never gives.
      Object[] noListener = new Object[method.getParameterCount()];
      known =
          () -> {
            try {
              method.invoke(socket, noListener);
            } catch (ReflectiveOperationException broken) {
              // The reading thread finds it closed, and ends the connection.
              socket.close();
            }
          };
      flush = known;
    }
    return known;
  }
}

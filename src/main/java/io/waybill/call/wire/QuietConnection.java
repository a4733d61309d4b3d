package io.waybill.call.wire;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.util.Map;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.SocketHolder;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** A connection that logs nothing. The client's own would write keys and prompts to a debug log. */
final class QuietConnection extends DefaultBHttpClientConnection
    implements ManagedHttpClientConnection {
  private static final Http1Config LIMITS =
      Http1Config.custom()
          .setMaxLineLength(64 * 1024)
          .setMaxHeaderCount(200)
          // Each call in flight holds three of these. A body is read past them.
          .setBufferSize(2048)
          .build();

  /** A NAT can forget a call that is silent for a few minutes, and a system's default is hours. */
  private static final Map<String, Integer> KEEP_ALIVE =
      Map.of("TCP_KEEPIDLE", 30, "TCP_KEEPINTERVAL", 15, "TCP_KEEPCOUNT", 8);

  QuietConnection() {
    super(LIMITS);
  }

  @Override
  public void bind(Socket socket) throws IOException {
    socket.setKeepAlive(true);
    // By name, because not every system has these options, and Karaf hides their package.
    for (SocketOption<?> option : socket.supportedOptions()) {
      if (KEEP_ALIVE.containsKey(option.name())) {
        set(socket, option, KEEP_ALIVE.get(option.name()));
      }
    }
    super.bind(socket);
  }

  @Override
  public @Nullable Socket getSocket() {
    SocketHolder holder = getSocketHolder();
    return holder == null ? null : holder.getSocket();
  }

  @Override
  public void passivate() {}

  @Override
  public void activate() {
    setSocketTimeout(Timeout.DISABLED);
  }

  private static <T> void set(Socket socket, SocketOption<T> option, Object value)
      throws IOException {
    socket.setOption(option, option.type().cast(value));
  }
}

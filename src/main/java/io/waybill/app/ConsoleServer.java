package io.waybill.app;

import io.waybill.http.HttpFront;
import io.waybill.http.Listener;
import java.util.Set;

/** The console with no worker, on a free loopback port, for workers that serve no HTTP. */
public final class ConsoleServer implements AutoCloseable {
  private final RelayHost relayHost;
  private final HttpFront front;

  public ConsoleServer(Settings settings) {
    relayHost = new RelayHost(settings);
    front = new HttpFront(relayHost.context(), new Listener("127.0.0.1", 0, Set.of()));
    front.started();
  }

  public String url() {
    return front.url();
  }

  @Override
  public void close() {
    front.close();
    relayHost.close();
  }
}

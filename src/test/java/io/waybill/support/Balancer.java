package io.waybill.support;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Gives each new connection to the next of several servers on loopback. */
public final class Balancer extends TcpProxy {
  private final Supplier<List<URI>> servers;
  private final AtomicInteger turn = new AtomicInteger();

  public Balancer(Supplier<List<URI>> servers) {
    super("http://127.0.0.1:0/");
    this.servers = servers;
    listen();
  }

  @Override
  Socket connect() throws IOException {
    List<URI> now = servers.get();
    if (now.isEmpty()) {
      throw new IOException("no server is up");
    }
    URI next = now.get(turn.getAndIncrement() % now.size());
    return new Socket(next.getHost(), next.getPort());
  }

  @Override
  void serve(Link link) {
    link.pump(() -> copy(link.client, link.server));
    link.pump(() -> copy(link.server, link.client));
  }

  private static void copy(Link.End from, Link.End to) throws IOException, InterruptedException {
    while (true) {
      to.send(from.read(Math.max(1, from.in.available())));
    }
  }
}

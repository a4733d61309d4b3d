package io.waybill.support;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback proxy in front of one server, with the faults that need no protocol. */
public abstract class TcpProxy implements AutoCloseable {
  private final URI target;
  private final ServerSocket listener;
  private final AtomicInteger accepted = new AtomicInteger();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final List<Fault> refusals = new CopyOnWriteArrayList<>();
  private final List<Fault> stalls = new CopyOnWriteArrayList<>();

  TcpProxy(String url) {
    target = URI.create(url);
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts both of a new connection's pumps. */
  abstract void serve(Link link);

  Socket connect() throws IOException {
    return new Socket(target.getHost(), target.getPort());
  }

  /** Called last in a subclass's constructor. */
  final void listen() {
    background("proxy", this::accept);
  }

  /** The server's URL with this proxy's port. */
  public final String url() {
    return target.toString().replace(":" + target.getPort() + "/", ":" + port() + "/");
  }

  public final int port() {
    return listener.getLocalPort();
  }

  /** Cuts every open connection. New ones work. */
  public final void cut() {
    links.forEach(Link::cut);
  }

  /** Cuts one connection; they are numbered from 1 as they arrive. */
  public final void cut(int connection) {
    links.stream().filter(link -> link.number == connection).forEach(Link::cut);
  }

  /** Cuts every connection and turns new ones away, as a server that is down does. */
  public final Fault refuse() {
    var fault = new Fault();
    refusals.add(fault);
    cut();
    return fault;
  }

  /** Holds all traffic, and lets it through in order when the fault is closed. */
  public final Fault holdAll() {
    var fault = new Fault();
    stalls.add(fault);
    return fault;
  }

  /**
   * Swallows whatever is sent on the connections that are open now, and tells neither end when the
   * other hangs up, as a firewall that forgot them does. New connections work.
   */
  public final Fault silence() {
    List<Link> silenced = List.copyOf(links);
    silenced.forEach(link -> link.silent = true);
    return new Fault(() -> silenced.forEach(Link::cut));
  }

  @Override
  public void close() {
    closeQuietly(listener);
    cut();
    stalls.forEach(Fault::close);
  }

  private void accept() {
    while (!listener.isClosed()) {
      Socket client;
      try {
        client = listener.accept();
      } catch (IOException closed) {
        return;
      }
      try {
        var link = new Link(client, connect());
        links.add(link);
        // Checked after the link is listed, so that a refusal either sees it or is seen by it.
        refusals.stream().filter(Fault::active).forEach(Fault::hit);
        if (refusals.stream().anyMatch(Fault::active)) {
          link.cut();
        } else {
          serve(link);
        }
      } catch (IOException serverDown) {
        closeQuietly(client);
      }
    }
  }

  private static void background(String name, Runnable work) {
    var thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyGone) {
      // Gone is what was wanted.
    }
  }

  /** Copies one direction of a connection until it ends. */
  interface Pump {
    void run() throws IOException, InterruptedException;
  }

  /** A client's connection and its counterpart to the server. */
  final class Link {
    final int number = accepted.incrementAndGet();
    final End client;
    final End server;
    private volatile boolean silent;

    private Link(Socket client, Socket server) throws IOException {
      this.client = new End(client);
      this.server = new End(server);
    }

    void pump(Pump pump) {
      background(
          "proxy-" + number,
          () -> {
            try {
              pump.run();
            } catch (IOException | InterruptedException ended) {
              // One end hung up; the other learns of it below.
            } finally {
              if (!silent) {
                cut();
              }
            }
          });
    }

    void cut() {
      links.remove(this);
      closeQuietly(client.socket);
      closeQuietly(server.socket);
    }

    final class End {
      final DataInputStream in;
      private final OutputStream out;
      private final Socket socket;

      private End(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = socket.getOutputStream();
      }

      byte[] read(int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
      }

      void send(byte[] bytes) throws IOException, InterruptedException {
        for (Fault stall : stalls) {
          if (stall.active()) {
            stall.hit();
            stall.awaitMended();
          }
        }
        if (!silent) {
          synchronized (out) {
            out.write(bytes);
          }
        }
      }
    }
  }
}

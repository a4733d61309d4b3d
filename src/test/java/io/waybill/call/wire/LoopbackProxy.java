package io.waybill.call.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP proxy that wants a login. It looks up no name, and takes every request to one port. */
final class LoopbackProxy implements AutoCloseable {
  /** The first line of each request that had the login. */
  final Queue<String> seen = new ConcurrentLinkedQueue<>();

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("proxy"));
  private final String login;
  private final int serverPort;

  LoopbackProxy(String login, int serverPort) throws IOException {
    this.login = "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    this.serverPort = serverPort;
    var unused = threads.submit(this::accept);
  }

  String url(String typedLogin) {
    return "http://" + typedLogin + "@127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var unused = threads.submit(() -> serve(client));
    }
  }

  private long serve(Socket client) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      InputStream in = client.getInputStream();
      OutputStream out = client.getOutputStream();
      String head = head(in);
      while (!head.contains(login)) {
        Matcher length = Pattern.compile("Content-Length: (\\d+)").matcher(head);
        in.skipNBytes(length.find() ? Long.parseLong(length.group(1)) : 0);
        out.write(
            "HTTP/1.1 407 Log in\r\nProxy-Authenticate: Basic realm=\"p\"\r\nContent-Length: 0\r\n\r\n"
                .getBytes(UTF_8));
        head = head(in);
      }
      seen.add(head.substring(0, head.indexOf('\r')));
      if (head.startsWith("CONNECT")) {
        out.write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
      } else {
        server.getOutputStream().write(head.getBytes(UTF_8));
      }
      var unused = threads.submit(() -> server.getInputStream().transferTo(out));
      return in.transferTo(server.getOutputStream());
    }
  }

  private static String head(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }
}

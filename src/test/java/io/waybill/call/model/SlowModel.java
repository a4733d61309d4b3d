package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A process that answers every call on loopback after so many seconds, give or take a share of
 * them, with no thread for a call. {@code /counts} gives the calls answered, the most in flight,
 * and its clock.
 */
final class SlowModel {
  private static final byte[] REPLY = StandIn.chat("x".repeat(1000), "stop").body().getBytes(UTF_8);

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong answered = new AtomicLong();
  private final AtomicLong inFlight = new AtomicLong();
  private final AtomicLong mostInFlight = new AtomicLong();

  private SlowModel() {}

  public static void main(String[] arguments) throws IOException {
    System.setProperty("sun.net.httpserver.maxIdleConnections", "20000");
    long mean = 1000 * Long.parseLong(arguments[0]);
    long spread = Math.round(mean * Double.parseDouble(arguments[1]));
    Random lengths = new Random(1);
    SlowModel model = new SlowModel();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10_000);
    server.createContext(
        "/v1", http -> model.take(http, lengths.nextLong(mean - spread, mean + spread + 1)));
    server.createContext("/counts", http -> send(http, model.counts().getBytes(UTF_8)));
    server.start();
    System.out.println(server.getAddress().getPort() + " is the port");
  }

  private void take(HttpExchange http, long millis) throws IOException {
    http.getRequestBody().readAllBytes();
    mostInFlight.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
    var unused =
        timer.schedule(
            () -> {
              inFlight.decrementAndGet();
              send(http, REPLY);
              return answered.incrementAndGet();
            },
            millis,
            TimeUnit.MILLISECONDS);
  }

  private String counts() {
    return answered + " " + mostInFlight + " " + System.nanoTime();
  }

  private static void send(HttpExchange http, byte[] body) throws IOException {
    try (http) {
      http.sendResponseHeaders(200, body.length);
      http.getResponseBody().write(body);
    }
  }
}

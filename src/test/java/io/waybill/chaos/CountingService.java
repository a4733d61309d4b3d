package io.waybill.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.waybill.support.Fault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Stands for the paid service that jobs call. It numbers and remembers every call. */
final class CountingService implements AutoCloseable {
  record Call(long number, String job, long worker, Instant at) {}

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong numbers = new AtomicLong();
  private final ConcurrentLinkedQueue<Call> calls = new ConcurrentLinkedQueue<>();
  private final Set<Call> held = ConcurrentHashMap.newKeySet();
  private volatile CountDownLatch gate = new CountDownLatch(0);
  private volatile long extraMillis;
  private volatile Set<String> postponed = Set.of();

  CountingService() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    server.createContext("/", this::answer);
    server.createContext("/v1/chat/completions", this::answerAsModel);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<Call> calls(Predicate<Call> filter) {
    return calls.stream().filter(filter).toList();
  }

  /** Answers no call until closed, so that a fault is sure to meet running jobs. */
  Fault hold() {
    var closed = new CountDownLatch(1);
    gate = closed;
    return new Fault(closed::countDown);
  }

  List<Call> held() {
    return List.copyOf(held);
  }

  Fault slowDown(long millis) {
    extraMillis = millis;
    return new Fault(() -> extraMillis = 0);
  }

  /** Tells these jobs to come back in a day. */
  Fault postpone(Collection<String> jobs) {
    postponed = Set.copyOf(jobs);
    return new Fault(() -> postponed = Set.of());
  }

  /** The prompt is the job's id. The reply is the call's number, and then 10 MiB of filler. */
  private void answerAsModel(HttpExchange exchange) throws IOException {
    try (exchange) {
      JsonNode request = new ObjectMapper().readTree(exchange.getRequestBody());
      Call call = count(request.at("/messages/0/content").asText(), 0);
      byte[] body =
          """
          {"choices": [{"finish_reason": "stop", "message": {"content": "%s %s"}}]}"""
              .formatted(call.number, "x".repeat(10 * Job.MIB))
              .getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Call count(String job, long worker) {
    var call = new Call(numbers.incrementAndGet(), job, worker, Instant.now());
    calls.add(call);
    return call;
  }

  private void answer(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", -1);
    Call call = count(path[1], Long.parseLong(path[2]));
    try (exchange) {
      Thread.sleep(Long.parseLong(path[3]) + extraMillis);
      CountDownLatch current = gate;
      if (current.getCount() > 0) {
        held.add(call);
        current.await();
        held.remove(call);
      }
      byte[] body = Long.toString(call.number).getBytes(UTF_8);
      if (postponed.contains(call.job)) {
        exchange.getResponseHeaders().set("Retry-After", "86400");
      }
      // On a reused connection that fails, the JDK's client would repeat the call by itself.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}

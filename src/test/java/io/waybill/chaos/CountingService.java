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
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Stands for the paid service that jobs call. It numbers and remembers every call. */
final class CountingService implements AutoCloseable {
  /**
   * A job's last step, with the numbers that its attempt had been given by then; or else the step
   * before its wait.
   */
  record Call(
      long number,
      String job,
      boolean last,
      long worker,
      int attempt,
      Instant at,
      List<String> replies) {}

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LONGEST_SALE_MILLIS = 40;

  static {
    // Or a reply on a reused connection waits 40 ms, and most of the connections are not kept.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "5000");
  }

  /** Of every job that has no log apart. */
  final CallLog log = new CallLog();

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong numbers = new AtomicLong();
  private final Map<String, CallLog> logsApart = new ConcurrentHashMap<>();
  private final Set<Call> held = ConcurrentHashMap.newKeySet();
  private volatile CountDownLatch gate = new CountDownLatch(0);
  private volatile long extraMillis;
  private volatile Set<String> postponed = Set.of();

  CountingService() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    server.createContext("/", this::answer);
    server.createContext("/v1/chat/completions", this::answerAsModel);
    server.createContext("/service", this::answerAsService);
    server.createContext("/begin", this::noteStart);
    server.createContext("/notice", this::noteGroupEnd);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<Call> calls(Predicate<Call> filter) {
    return log.calls.stream().filter(filter).toList();
  }

  /**
   * Until closed, the jobs whose ids have this prefix, up to their first hyphen, go to that log.
   */
  Fault logApart(String prefix, CallLog own) {
    logsApart.put(prefix, own);
    return new Fault(() -> logsApart.remove(prefix));
  }

  private CallLog logOf(String id) {
    return logsApart.getOrDefault(id.substring(0, id.indexOf('-') + 1), log);
  }

  /**
   * Answers no call until closed, so that a fault is sure to meet running jobs. Those with a log
   * apart go on, so that it meets commits too.
   */
  Fault hold() {
    var closed = new CountDownLatch(1);
    gate = closed;
    return new Fault(closed::countDown);
  }

  List<Call> held() {
    return List.copyOf(held);
  }

  List<String> heldJobs() {
    return held().stream().map(Call::job).toList();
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

  /** The model "large" takes a job's id for its only call, and adds 10 MiB to the number. */
  private void answerAsModel(HttpExchange exchange) throws IOException {
    JsonNode request = JSON.readTree(exchange.getRequestBody());
    String prompt = request.at("/messages/0/content").asText();
    boolean large = request.path("model").asText().equals("large");
    long number = large ? count(prompt, true, 0, 0, List.of()).number : sell(prompt, false);
    reply(
        exchange,
        number,
        """
        {"choices": [{"finish_reason": "stop", "message": {"content": "%s %s"}}]}"""
            .formatted(number, large ? "x".repeat(10 * Job.MIB) : ""));
  }

  private void answerAsService(HttpExchange exchange) throws IOException {
    long number = sell(JSON.readTree(exchange.getRequestBody()).asText(), false);
    reply(exchange, number, Long.toString(number));
  }

  private void noteStart(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", 4);
    logOf(path[3]).starts.add(new CallLog.Start(path[3], Integer.parseInt(path[2]), Instant.now()));
    reply(exchange, 0, "0");
  }

  private void noteGroupEnd(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", -1);
    logOf(path[3]).notices.add(new GroupEnd.Notice(path[2], path[3], path[4], Instant.now()));
    reply(exchange, 0, "0");
  }

  /**
   * The text is a job's id, the request, and perhaps words that a deploy has added, with colons
   * between. Any other text is a probe, which belongs to no job.
   */
  long sell(String text, boolean batched) {
    long number = numbers.incrementAndGet();
    String[] parts = text.split(":", 3);
    if (parts.length > 1) {
      logOf(parts[0])
          .sales
          .add(new CallLog.Sale(number, parts[0], parts[1], batched, Instant.now()));
    }
    if (!batched) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(number * 17 % LONGEST_SALE_MILLIS));
    }
    return number;
  }

  private Call count(String job, boolean last, long worker, int attempt, List<String> replies) {
    var call =
        new Call(numbers.incrementAndGet(), job, last, worker, attempt, Instant.now(), replies);
    logOf(job).calls.add(call);
    return call;
  }

  private void answer(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", 6);
    String replies = Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), "");
    Call call =
        count(
            path[5],
            path[1].equals("last"),
            Long.parseLong(path[2]),
            Integer.parseInt(path[4]),
            List.of(replies.split(",")));
    try (exchange) {
      Thread.sleep(Long.parseLong(path[3]) + extraMillis);
      CountDownLatch current = gate;
      if (current.getCount() > 0 && logOf(call.job) == log) {
        held.add(call);
        current.await();
        held.remove(call);
      }
      if (postponed.contains(call.job)) {
        exchange.getResponseHeaders().set("Retry-After", "86400");
      }
      logOf(call.job).answered.put(call.number, Instant.now());
      reply(exchange, call.number, Long.toString(call.number));
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private static void reply(HttpExchange exchange, long number, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("X-Request-Id", Long.toString(number));

      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}

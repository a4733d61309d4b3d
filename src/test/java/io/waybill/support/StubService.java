package io.waybill.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.waybill.runtime.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A web service on loopback that takes any request. It echoes the body until told otherwise. */
public final class StubService implements AutoCloseable {
  /** Closes the connection without a reply. */
  public static final Answer HANG_UP = Answer.of(0, "");

  /** A request as it arrived. */
  public record Seen(String uri, Headers headers, String body) {
    public String header(String name) {
      return headers.getFirst(name);
    }
  }

  /** Each character of the body is sent as one byte. */
  public record Answer(int status, String body, Map<String, String> headers) {
    public static Answer of(int status, String body) {
      return new Answer(status, body, Map.of());
    }

    public Answer with(String header, String value) {
      return new Answer(status, body, Map.of(header, value));
    }
  }

  public interface Script {
    Answer answer(Seen request) throws InterruptedException, IOException;
  }

  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("stub"));
  private final List<Seen> seen = new CopyOnWriteArrayList<>();
  private volatile Script script = StubService::echo;
  private final boolean remembers;
  private final ReservedPort port;
  private HttpServer server;

  static {
    // Read once by the JDK's server, which otherwise delays replies and drops idle connections.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "5000");
  }

  public StubService() {
    this(true, 0);
  }

  private StubService(boolean remembers, int port) {
    this.port = new ReservedPort(port);
    this.remembers = remembers;
    up();
  }

  /** For more requests than {@link #seen} could hold. It stays empty. */
  public static StubService forgetful() {
    return new StubService(false, 0);
  }

  /** For an address that a recording fixes. The caller keeps other tests away from the port. */
  public static StubService at(int port) {
    return new StubService(true, port);
  }

  public static Answer echo(Seen request) {
    return Answer.of(200, new String(request.body().getBytes(UTF_8), ISO_8859_1));
  }

  /** One job's third refusal pauses the service, and that job then tries no more by itself. */
  public static Script refusingForAnHourAtTheThirdTime(int status) {
    AtomicInteger refusals = new AtomicInteger();
    Answer refusal = Answer.of(status, "no");
    return request ->
        refusals.incrementAndGet() < 3 ? refusal : refusal.with("Retry-After", "3600");
  }

  public String origin() {
    return "http://127.0.0.1:" + port.number();
  }

  public void answer(Script next) {
    script = next;
  }

  public List<Seen> seen() {
    return seen;
  }

  /** Listens, on the same port as before. */
  public void up() {
    try {
      server = HttpServer.create(port.address(), 2000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  public void down() {
    server.stop(0);
  }

  @Override
  public void close() {
    down();
    threads.shutdownNow();
    port.close();
  }

  private void serve(HttpExchange http) throws IOException {
    try (http) {
      String sent = new String(http.getRequestBody().readAllBytes(), UTF_8);
      Seen request = new Seen(http.getRequestURI().toString(), http.getRequestHeaders(), sent);
      if (remembers) {
        seen.add(request);
      }
      Answer answer = script.answer(request);
      if (answer.status() != 0) {
        byte[] body = answer.body().getBytes(ISO_8859_1);
        answer.headers().forEach(http.getResponseHeaders()::set);
        http.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
        http.getResponseBody().write(body);
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}

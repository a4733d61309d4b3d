package io.waybill.call.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.waybill.call.batch.BatchServer.Form;
import io.waybill.call.wire.HttpUrl;
import io.waybill.support.Patience;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A provider on loopback, with OpenAI's and Anthropic's APIs, direct and in batches. It is as
 * strict as they are, fails as a test tells it to, and keeps its own tally of what it billed. A
 * request is billed when it is answered with a 200, whether or not anyone reads the answer.
 */
public final class BatchProvider implements AutoCloseable {
  public static final String KEY = "sk-stand-in-0123456789";
  public static final int INPUT_TOKENS = 100;
  public static final int OUTPUT_TOKENS = 20;

  /** One request to a model, such as to {@code /chat/completions}. */
  public record Request(String path, JsonNode json, boolean batched) {
    /** The text of the last message, or the input. */
    public String prompt() {
      return ModelAnswers.prompt(json);
    }

    /** A whole reply in the form of the request's API, with {@code usage}. */
    public Answer reply(String text) {
      return ModelAnswers.reply(this, text);
    }

    /** An error in the form of the request's API. At Anthropic the status decides its type. */
    public Answer error(int status, String code, String message) {
      return ModelAnswers.error(path.equals("/messages"), status, code, message);
    }
  }

  public record Answer(int status, String body) {}

  /** What a call to the provider is for. */
  public enum Kind {
    UPLOAD,
    CREATE,
    LIST,
    POLL,
    CANCEL,
    DOWNLOAD,
    DELETE,
    DIRECT
  }

  /** Where a call can be held up. Each is before the provider acts, unless it is "done". */
  public enum Point {
    UPLOAD,
    UPLOAD_DONE,
    CREATE_RECEIVED,
    CREATE_DONE,
    POLL,
    CANCEL,
    /** With half of the lines sent. */
    DOWNLOAD,
    DELETE,
    DIRECT
  }

  /** Holds up the next call that reaches its point. That call goes on when the gate is closed. */
  public static final class Gate implements AutoCloseable {
    private final CountDownLatch released = new CountDownLatch(1);
    private volatile boolean reached;
    private volatile boolean dropped;

    public boolean isReached() {
      return reached;
    }

    public void awaitReached() {
      Patience.until("a call reaches the gate", this::isReached);
    }

    /** Hangs up on the call, and does no more for it. */
    public void drop() {
      dropped = true;
      close();
    }

    @Override
    public void close() {
      released.countDown();
    }
  }

  /** A batch that a client created, in the provider's own word for its state. */
  public record Created(String id, String key, int size, String status, boolean ended) {}

  /** A call as it arrived. A body is kept only if it is small. */
  public record Seen(Kind kind, String method, String uri, Headers headers, String body) {}

  private record Bill(int direct, int batched) {}

  private static final Bill NOTHING = new Bill(0, 0);
  private static final int CALLS_KEPT = 1000;

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "5000");
  }

  final List<ProviderBatch> batches = new CopyOnWriteArrayList<>();
  final List<String> cancels = new CopyOnWriteArrayList<>();
  final List<String> deletes = new CopyOnWriteArrayList<>();
  final AtomicInteger filesToMiss = new AtomicInteger();
  volatile Predicate<Request> invalid = request -> false;
  volatile @Nullable String invalidAsAWhole;
  volatile Duration skew = Duration.ZERO;

  private final OpenAiForm openAi = new OpenAiForm(this);
  private final AnthropicForm anthropic = new AnthropicForm(this);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final Set<String> keys = ConcurrentHashMap.newKeySet();
  private final Map<String, Bill> bills = new ConcurrentHashMap<>();
  private final Map<Kind, AtomicInteger> counts = new ConcurrentHashMap<>();
  private final Map<Kind, Queue<Integer>> refusals = new ConcurrentHashMap<>();
  private final Map<Kind, UnaryOperator<String>> rewrites = new ConcurrentHashMap<>();
  private final Map<Point, Queue<Gate>> gates = new ConcurrentHashMap<>();
  private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  private final AtomicInteger numbers = new AtomicInteger();
  private final AtomicInteger downloadsToCut = new AtomicInteger();
  private volatile Function<Request, Answer> script = BatchProvider::echo;
  private volatile boolean holding;
  private volatile boolean hiding;
  private volatile boolean batchApi = true;
  private volatile boolean slowCancels;
  private volatile int finishedAtCancel;
  private volatile long queueLimit = Long.MAX_VALUE;

  public BatchProvider() {
    keys.add(KEY);
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** The default answer: "re: " and the prompt. */
  public static Answer echo(Request request) {
    return request.reply("re: " + request.prompt());
  }

  public String origin() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The base of both providers' APIs. */
  public String url() {
    return origin() + "/v1";
  }

  /** Under this base, the provider has Azure's ways. */
  public String azureUrl() {
    return origin() + "/openai/deployments/d?api-version=2024-10-21";
  }

  public BatchServer server(Form form, String key) {
    Map<String, String> headers =
        form == Form.OPENAI ? Map.of("Authorization", "Bearer " + key) : Map.of("x-api-key", key);
    return new BatchServer(form, HttpUrl.parse(url()).orElseThrow(), headers, List.of(key));
  }

  public BatchServer azure() {
    HttpUrl base = HttpUrl.parse(azureUrl()).orElseThrow();
    return new BatchServer(Form.OPENAI, base, Map.of("api-key", KEY), List.of(KEY));
  }

  // What the provider does.

  public void answer(Function<Request, Answer> next) {
    script = next;
  }

  /** Another account, which sees only its own batches and files. */
  public void addKey(String key) {
    keys.add(key);
  }

  /** New batches stay in progress until {@link #finish} or {@link #expire}, or else end at once. */
  public void hold(boolean hold) {
    holding = hold;
  }

  /** Ends every open batch: with all its requests, unless it is being cancelled. */
  public void finish() {
    batches.forEach(batch -> finish(batch.id));
  }

  public void finish(String id) {
    ProviderBatch batch = batch(id);
    batch.end(ProviderBatch.State.COMPLETED, batch.size);
  }

  /** The batch ends with none of its requests run. */
  public void fail(String id) {
    batch(id).end(ProviderBatch.State.FAILED, 0);
  }

  /** Every open batch expires, with only its first {@code finished} requests run. */
  public void expire(int finished) {
    batches.forEach(batch -> expire(batch.id, finished));
  }

  public void expire(String id, int finished) {
    batch(id).end(ProviderBatch.State.EXPIRED, finished);
  }

  /** A batch that is cancelled has run its first {@code finished} requests. The default is none. */
  public void finishOnCancel(int finished) {
    finishedAtCancel = finished;
  }

  /** A cancel then takes until {@link #finish}. */
  public void slowCancels(boolean slow) {
    slowCancels = slow;
  }

  /** OpenAI fails a batch and names these lines. Anthropic runs the rest, and gives these a 400. */
  public void failValidation(Predicate<Request> lines) {
    invalid = lines;
  }

  /** OpenAI fails each batch and names no line, and Anthropic refuses it. Null ends that. */
  public void failValidationAsAWhole(@Nullable String message) {
    invalidAsAWhole = message;
  }

  /**
   * Beyond it OpenAI fails a batch, Azure answers its create with a 400 and Anthropic with a 429.
   */
  public void limitQueue(long requests) {
    queueLimit = requests;
  }

  /** The next creates get a 400, for a file that is "not found" although it was just uploaded. */
  public void missFiles(int creates) {
    filesToMiss.set(creates);
  }

  /** Hangs up on the next create, after or before it has made the batch. */
  public void loseNextCreate(boolean afterActing) {
    blockAt(afterActing ? Point.CREATE_DONE : Point.CREATE_RECEIVED).drop();
  }

  /** Batches that are made from now on are not listed. False lists them all again. */
  public void hideFromList(boolean hide) {
    hiding = hide;
    if (!hide) {
      batches.forEach(batch -> batch.hidden = false);
    }
  }

  /** The next calls of a kind get this status, and nothing is done for them. */
  public void refuse(Kind kind, int calls, int status) {
    for (int i = 0; i < calls; i++) {
      queue(refusals, kind).add(status);
    }
  }

  public void stopRefusing() {
    refusals.clear();
  }

  /** Changes the body of every good answer to calls of a kind. */
  public void rewrite(Kind kind, UnaryOperator<String> change) {
    rewrites.put(kind, change);
  }

  /** Hangs up on the next downloads, after half of their lines. */
  public void cutDownloads(int downloads) {
    downloadsToCut.set(downloads);
  }

  public Gate blockAt(Point point) {
    Gate gate = new Gate();
    queue(gates, point).add(gate);
    return gate;
  }

  /** Without one, all but the direct calls get a 404. */
  public void batchApi(boolean present) {
    batchApi = present;
  }

  /** How far the provider's clock is ahead. */
  public void skewClock(Duration ahead) {
    skew = ahead;
  }

  /** Someone else's batch under {@link #KEY}, held or ended as any other, and in no tally. */
  public String addStranger(Form form, int size) {
    ProviderBatch batch = form == Form.OPENAI ? openAi.stranger(size) : anthropic.stranger(size);
    batch.stranger = true;
    batches.add(batch);
    start(batch);
    return batch.id;
  }

  // The tally.

  public int billed(String prompt) {
    return billedDirectly(prompt) + billedInBatches(prompt);
  }

  public int billedDirectly(String prompt) {
    return bills.getOrDefault(prompt, NOTHING).direct();
  }

  public int billedInBatches(String prompt) {
    return bills.getOrDefault(prompt, NOTHING).batched();
  }

  public int billedDirectly() {
    return bills.values().stream().mapToInt(Bill::direct).sum();
  }

  public int billedInBatches() {
    return bills.values().stream().mapToInt(Bill::batched).sum();
  }

  /** The prompts that were billed more than once. */
  public List<String> billedTwice() {
    return bills.keySet().stream().filter(prompt -> billed(prompt) > 1).sorted().toList();
  }

  /** Oldest first, with those that failed or were deleted. */
  public List<Created> created() {
    return batches.stream()
        .filter(batch -> !batch.stranger)
        .map(batch -> new Created(batch.id, batch.key, batch.size, batch.status(), batch.ended()))
        .toList();
  }

  public List<Integer> sizes() {
    return created().stream().map(Created::size).toList();
  }

  /** The batches that a client asked to cancel, strangers' too. */
  public List<String> cancels() {
    return List.copyOf(cancels);
  }

  /** OpenAI's files and Anthropic's batches that were deleted, strangers' too. */
  public List<String> deletes() {
    return List.copyOf(deletes);
  }

  /** What is left of the clients' data: OpenAI's files, and Anthropic's batches. */
  public List<String> files() {
    List<String> left = new ArrayList<>(openAi.fileIds());
    batches.stream()
        .filter(batch -> batch.form == Form.ANTHROPIC && !batch.stranger && !batch.deleted)
        .forEach(batch -> left.add(batch.id));
    return left;
  }

  public int calls(Kind kind) {
    return counts.getOrDefault(kind, new AtomicInteger()).get();
  }

  /** The first thousand calls. */
  public List<Seen> seen() {
    return List.copyOf(seen);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }

  // For the two forms.

  int nextNumber() {
    return numbers.incrementAndGet();
  }

  Instant now() {
    return Instant.now().plus(skew);
  }

  Answer run(Request request) {
    String flaw = ModelAnswers.flaw(request);
    Answer answer =
        flaw == null ? script.apply(request) : request.error(400, "invalid_value", flaw);
    if (answer.status() == 200) {
      bills.merge(
          request.prompt(),
          request.batched() ? new Bill(0, 1) : new Bill(1, 0),
          (a, b) -> new Bill(a.direct() + b.direct(), a.batched() + b.batched()));
    }
    return answer;
  }

  /** Takes the batch, unless that would put too much in its account's queue. */
  synchronized boolean admit(ProviderBatch batch) {
    long queued =
        batches.stream()
            .filter(other -> other.key.equals(batch.key) && !other.ended() && !other.stranger)
            .mapToLong(other -> other.size)
            .sum();
    if (!batch.ended() && queued + batch.size > queueLimit) {
      return false;
    }
    batch.hidden = hiding;
    return batches.add(batch);
  }

  void start(ProviderBatch batch) {
    if (!holding) {
      batch.end(ProviderBatch.State.COMPLETED, batch.size);
    }
  }

  /** Gives the batch as it is while it is being cancelled, or null if it has ended. */
  @Nullable String cancel(ProviderBatch batch, Function<ProviderBatch, JsonNode> shown) {
    cancels.add(batch.id);
    if (!batch.cancel(finishedAtCancel)) {
      return null;
    }
    String cancelling = shown.apply(batch).toString();
    if (!slowCancels) {
      finish(batch.id);
    }
    return cancelling;
  }

  /** Newest first. */
  List<ProviderBatch> batchesOf(ProviderCall call, Form form) {
    List<ProviderBatch> own = new ArrayList<>();
    for (ProviderBatch batch : batches) {
      if (batch.form == form && batch.key.equals(call.key) && !batch.deleted) {
        own.add(0, batch);
      }
    }
    return own;
  }

  ProviderBatch batchOf(ProviderCall call, Form form) {
    return batchesOf(call, form).stream()
        .filter(batch -> batch.id.equals(call.id()))
        .findFirst()
        .orElseThrow(() -> call.refusal(404, "not_found", "No such batch: " + call.id()));
  }

  private ProviderBatch batch(String id) {
    return batches.stream().filter(batch -> batch.id.equals(id)).findFirst().orElseThrow();
  }

  private static <K, V> Queue<V> queue(Map<K, Queue<V>> queues, K key) {
    return queues.computeIfAbsent(key, none -> new ConcurrentLinkedQueue<>());
  }

  /** An exception makes the server hang up. */
  private void serve(HttpExchange exchange) throws IOException {
    ProviderCall call = new ProviderCall(exchange);
    Answer answer;
    try {
      answer = answerTo(call);
    } catch (ProviderCall.Refusal refusal) {
      answer = refusal.answer;
    } catch (JsonProcessingException e) {
      answer = call.refusal(400, "invalid_json", "The body is not valid JSON").answer;
    }
    boolean good = answer.status() == 200;
    UnaryOperator<String> change = good ? rewrites.get(call.kind) : null;
    byte[] body = (change == null ? answer.body() : change.apply(answer.body())).getBytes(UTF_8);
    boolean download = good && call.kind == Kind.DOWNLOAD;
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", download ? "application/octet-stream" : "application/json");
    headers.set(call.anthropic ? "request-id" : "x-request-id", "req_" + nextNumber());
    exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
    int half = download ? body.length / 2 : 0;
    while (half > 0 && body[half - 1] != '\n') {
      half--;
    }
    write(exchange, body, 0, half);
    if (download && body.length > 0) {
      exchange.getResponseBody().flush();
      pass(Point.DOWNLOAD);
      if (downloadsToCut.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new IOException("cut short");
      }
    }
    write(exchange, body, half, body.length);
    exchange.close();
  }

  /** In pieces, because the server would copy one large write twice over. */
  private static void write(HttpExchange exchange, byte[] body, int from, int to)
      throws IOException {
    for (int at = from; at < to; at += 65_536) {
      exchange.getResponseBody().write(body, at, Math.min(65_536, to - at));
    }
  }

  private Answer answerTo(ProviderCall call) throws IOException {
    Kind kind = call.kind;
    if (kind == null) {
      throw call.refusal(404, "unknown_url", "Unknown request URL");
    }
    if (counts.computeIfAbsent(kind, none -> new AtomicInteger()).incrementAndGet() <= CALLS_KEPT) {
      seen.add(call.seen());
    }
    Integer refused = queue(refusals, kind).poll();
    if (!batchApi && kind != Kind.DIRECT) {
      throw call.refusal(404, "unknown_url", "Unknown request URL");
    } else if (!keys.contains(call.key)) {
      throw call.refusal(401, "invalid_api_key", "Incorrect API key provided: " + call.key);
    } else if (call.anthropic
        && !call.header("anthropic-version").matches("2023-06-01|2026-10-21")) {
      throw call.refusal(400, "", "anthropic-version: header is required");
    } else if (refused != null) {
      throw call.refusal(refused, "refused", "The provider refuses this " + kind);
    }
    passAll(kind + "", kind + "_RECEIVED");
    Answer answer;
    if (kind == Kind.DIRECT) {
      answer = run(new Request(call.path, call.json(), false));
    } else {
      answer = new Answer(200, call.anthropic ? anthropic.serve(call) : openAi.serve(call));
    }
    passAll(kind + "_DONE");
    return answer;
  }

  private void passAll(String... names) throws IOException {
    for (Point point : Point.values()) {
      if (point != Point.DOWNLOAD && Arrays.asList(names).contains(point.name())) {
        pass(point);
      }
    }
  }

  private void pass(Point point) throws IOException {
    Gate gate = queue(gates, point).poll();
    if (gate != null) {
      gate.reached = true;
      try {
        gate.released.await();
      } catch (InterruptedException closing) {
        throw new IOException(closing);
      }
      if (gate.dropped) {
        throw new IOException("dropped");
      }
    }
  }
}

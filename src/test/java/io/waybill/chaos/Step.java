package io.waybill.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.camel.Body;
import org.apache.camel.Header;
import org.apache.camel.Variable;
import org.jspecify.annotations.Nullable;

/** The jobs' own calls to the counting service, run inside the worker. */
public final class Step {
  static final String SERVICE_URL = "CHAOS_SERVICE_URL";

  /** The result of a job whose route or function has caught something. No call has this number. */
  static final long CAUGHT = -1;

  /** How a job misbehaves after its call. */
  enum Trick {
    NONE,
    FAIL,
    REFUSE,
    /** A provider refuses its prompts, so it never comes as far as its last step. */
    BE_FLAGGED,
    HALT,
    HANG,
    IGNORE_INTERRUPTS,
    THROW_ERROR,
    FILL_HEAP,
    END_BACKGROUND_THREAD
  }

  /**
   * Every job's last step. It returns the number of its call, so that a result shows which attempt
   * made it, and tells the service which replies that attempt had.
   */
  public long run(
      @Body Map<String, Object> job,
      @Header(WaybillHeaders.ATTEMPT) int attempt,
      @Variable("replies") @Nullable String replies)
      throws IOException, InterruptedException {

    String query = replies == null ? "" : replies.replaceAll("\\D+", ",");
    URLConnection service = open(path("last", job, attempt) + "?" + query);
    long call = read(service);
    if (attempt <= ((Number) job.get("trickAttempts")).intValue()) {
      play(Trick.valueOf((String) job.get("trick")));
    }
    long retryAfter = service.getHeaderFieldLong("Retry-After", 0);
    if (retryAfter > 0) {
      throw new RetryLater(Duration.ofSeconds(retryAfter));
    }
    return call;
  }

  public long caught() {
    return CAUGHT;
  }

  /** The step before a wait. It too returns the number of its call. */
  public long before(@Body Map<String, Object> job, @Header(WaybillHeaders.ATTEMPT) int attempt)
      throws IOException {
    return read(open(path("before", job, attempt)));
  }

  /** The payloads of the job's children. */
  public List<Object> children(@Variable("job") Map<String, Object> job) throws IOException {
    Kind kind = Kind.of((String) job.get("kind"));
    long millis = ((Number) job.get("millis")).longValue();
    var parent = new Job(Queue.CAPPED, (String) job.get("id"), kind, millis, Trick.NONE, 0, "0");
    var payloads = new ArrayList<>();
    for (Job child : parent.children()) {
      payloads.add(Json.MAPPER.readValue(child.json(), Map.class));
    }
    return payloads;
  }

  /** The only step of the job that a group submits at its end. */
  public long notice(@Body Map<String, Object> end, @Header(WaybillHeaders.JOB_ID) String id)
      throws IOException {
    String path = "/notice/%s/%s/%s,%s,%s";
    return read(
        open(
            path.formatted(
                id, end.get("group"), end.get("done"), end.get("dead"), end.get("cancelled"))));
  }

  /** The payload that a tick's job would have if the suite had submitted it. */
  public Map<String, Object> tick(@Body Map<String, Object> tick) {
    return Map.of("id", Ticks.PREFIX + tick.get("tick"), "millis", 0, "trickAttempts", 0);
  }

  /** Tells the service that an attempt begins. */
  public void begin(
      @Header(WaybillHeaders.JOB_ID) String id, @Header(WaybillHeaders.ATTEMPT) int attempt)
      throws IOException {
    read(open("/begin/" + attempt + "/" + id));
  }

  /** A costly step that Waybill knows nothing of. */
  public long charge(String request) throws IOException {
    URLConnection service = open("/service");
    service.setDoOutput(true);
    service.getOutputStream().write(('"' + request + '"').getBytes(UTF_8));
    return read(service);
  }

  /** The number of the call, from the service's reply as a model. */
  public long number(String reply) {
    return Long.parseLong(reply.substring(0, reply.indexOf(' ')));
  }

  /** The id comes last, since that of a group's member has a slash. */
  private static String path(String step, Map<String, Object> job, int attempt) {
    return "/%s/%s/%s/%s/%s"
        .formatted(step, ProcessHandle.current().pid(), job.get("millis"), attempt, job.get("id"));
  }

  private static URLConnection open(String path) throws IOException {
    return URI.create(System.getenv(SERVICE_URL) + path).toURL().openConnection();
  }

  private static long read(URLConnection service) throws IOException {
    try (InputStream reply = service.getInputStream()) {
      return Long.parseLong(new String(reply.readAllBytes(), UTF_8));
    }
  }

  private static void play(Trick trick) throws InterruptedException {
    switch (trick) {
      case NONE, BE_FLAGGED -> {}
      case FAIL -> throw new IllegalStateException("failed on purpose");
      case REFUSE -> throw new PermanentFailure("refused on purpose");
      case HALT -> Runtime.getRuntime().halt(1);
      case HANG -> Thread.sleep(Long.MAX_VALUE);
      case IGNORE_INTERRUPTS -> sleepThroughInterrupts(Duration.ofSeconds(6));
      case THROW_ERROR -> throw new StackOverflowError("thrown on purpose");
      case FILL_HEAP -> fillHeap();
      case END_BACKGROUND_THREAD ->
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("waybill-timer"))
              .forEach(Thread::interrupt);
    }
  }

  private static void fillHeap() {
    var hoard = new ArrayList<byte[]>();
    while (hoard.size() < Integer.MAX_VALUE) {
      hoard.add(new byte[Job.MIB]);
    }
  }

  private static void sleepThroughInterrupts(Duration length) {
    Instant end = Instant.now().plus(length);
    while (Instant.now().isBefore(end)) {
      try {
        Thread.sleep(100);
      } catch (InterruptedException ignored) {
        // That is the trick.
      }
    }
  }
}

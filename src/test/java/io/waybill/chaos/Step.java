package io.waybill.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import org.apache.camel.Body;
import org.apache.camel.Header;

/** The work of every job, run inside the worker: one call to the counting service. */
public final class Step {
  static final String SERVICE_URL = "CHAOS_SERVICE_URL";

  /** How a job misbehaves after its call. */
  enum Trick {
    NONE,
    HALT,
    HANG,
    IGNORE_INTERRUPTS,
    THROW_ERROR,
    FILL_HEAP,
    END_BACKGROUND_THREAD
  }

  /** Returns the number of the call, so that a result shows which attempt made it. */
  public long run(
      @Body Map<String, Object> job,
      @Header(WaybillHeaders.JOB_ID) String id,
      @Header(WaybillHeaders.ATTEMPT) int attempt)
      throws IOException, InterruptedException {
    String path = "/" + id + "/" + ProcessHandle.current().pid() + "/" + job.get("millis");
    URLConnection service = URI.create(System.getenv(SERVICE_URL) + path).toURL().openConnection();
    long call;
    try (InputStream reply = service.getInputStream()) {
      call = Long.parseLong(new String(reply.readAllBytes(), UTF_8));
    }
    if (attempt <= ((Number) job.get("trickAttempts")).intValue()) {
      play(Trick.valueOf((String) job.get("trick")));
    }
    long retryAfter = service.getHeaderFieldLong("Retry-After", 0);
    if (retryAfter > 0) {
      throw new RetryLater(Duration.ofSeconds(retryAfter));
    }
    return call;
  }

  /** The number of the call, from the service's reply as a model. */
  public long number(String reply) {
    return Long.parseLong(reply.substring(0, reply.indexOf(' ')));
  }

  private static void play(Trick trick) throws InterruptedException {
    switch (trick) {
      case NONE -> {}
      case HALT -> Runtime.getRuntime().halt(1);
      case HANG -> Thread.sleep(Long.MAX_VALUE);
      case IGNORE_INTERRUPTS -> sleepThroughInterrupts(Duration.ofSeconds(6));
      case THROW_ERROR -> throw new StackOverflowError("thrown on purpose");
      case FILL_HEAP -> fillHeap();
      case END_BACKGROUND_THREAD ->
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("waybill-audit"))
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

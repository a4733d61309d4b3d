package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static io.waybill.support.Rig.jobId;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What a route returns or throws, and what becomes of its job. */
class AttemptIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void failedAttemptIsNackedAndRetriedAfterItsBackOff() {
    List<Integer> attempts = new CopyOnWriteArrayList<>();
    rig.worker(
        "backoff=300ms&maxAttempts=3",
        exchange -> {
          attempts.add(exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, Integer.class));
          throw new IOException("no luck");
        });

    rig.submit("a", "{}");

    rig.awaitState("a", "dead");
    assertThat(attempts).containsExactly(1, 2, 3);
    assertThat(rig.job("a", "error")).isEqualTo("IOException: no luck");
    assertThat(rig.events("a")).containsExactly("failed", "failed", "dead");
    assertThat(
            rig.db.query(
                "select extract(epoch from started_at - lag(at) over (order by at))"
                    + " from waybill.event order by at offset 1",
                row -> row.getDouble(1)))
        .satisfiesExactly(
            first -> assertThat(first).isGreaterThanOrEqualTo(0.3),
            second -> assertThat(second).isGreaterThanOrEqualTo(0.6));
    eventually(() -> assertThat(rig.receipts("a", "letter")).hasSize(3));
    assertThat(rig.wire.frames(Kind.NACK)).hasSize(3).noneMatch(nack -> nack.requeue());
    assertThat(rig.count("dead")).isEqualTo(1);
  }

  @Test
  void permanentFailureIsNotRetriedAndRetryLaterSpendsNothing() {
    AtomicInteger postponed = new AtomicInteger();
    rig.worker(
        "maxAttempts=2",
        exchange -> {
          if (jobId(exchange).equals("hopeless")) {
            throw new PermanentFailure("never");
          } else if (postponed.incrementAndGet() <= 3) {
            throw new RetryLater(Duration.ofMillis(10));
          }
        });

    rig.submit("hopeless", "{}");
    rig.submit("patient", "{}");

    rig.awaitState("hopeless", "dead");
    rig.awaitState("patient", "done");
    assertThat(rig.job("hopeless", "attempts || error")).isEqualTo("1never");
    assertThat(rig.job("patient", "attempts")).isEqualTo("1");
    assertThat(postponed).hasValue(4);
  }

  @Test
  void handledOrRolledBackIsAFailureAndContinuedOrCaughtIsNot() {
    rig.start(
        routes -> {
          routes.onException(IllegalStateException.class).handled(true);
          routes.onException(IllegalArgumentException.class).continued(true);
          routes
              .from(rig.uri("maxAttempts=1"))
              .setBody(routes.constant("early"))
              .toD("direct:${header.CamelWaybillJobId}")
              .setBody(routes.constant("late"));
          routes.from("direct:handled").throwException(new IllegalStateException("swallowed"));
          routes.from("direct:rollback").markRollbackOnly();
          routes.from("direct:continued").throwException(new IllegalArgumentException());
          routes.from("direct:stopped").stop();
          routes
              .from("direct:caught")
              .doTry()
              .throwException(new IOException())
              .doCatch(IOException.class)
              .setHeader("caught", routes.constant(true));
        });

    List.of("handled", "rollback", "continued", "stopped", "caught")
        .forEach(id -> rig.submit(id, "{}"));

    assertThat(outcomes(5))
        .containsExactlyInAnyOrder(
            "handled dead IllegalStateException: swallowed",
            "rollback dead IllegalStateException: the route marked its exchange for rollback",
            "continued done \"late\"",
            "stopped done \"early\"",
            "caught done \"late\"");
  }

  @Test
  void whateverARouteThrowsIsOneFailedAttemptSettledOnce() {
    Map<String, Callable<Object>> throwers = new HashMap<>();
    throwers.put("error", () -> sneak(new AssertionError("broken")));
    throwers.put("overflow", AttemptIT::recurse);
    throwers.put("memory", () -> new long[Integer.MAX_VALUE]);
    throwers.put("interrupted", () -> sneak(new InterruptedException("woken")));
    throwers.put("cancelled", () -> sneak(new CancellationException("off")));
    throwers.put("nul", () -> sneak(new IOException("a\0b\ud800" + "x".repeat(5_000_000))));
    Application worker =
        rig.worker(
            "maxAttempts=1&concurrency=1",
            exchange -> throwers.getOrDefault(jobId(exchange), () -> "").call());

    throwers.keySet().forEach(id -> rig.submit(id, "{}"));
    rig.submit("next", "1");

    assertThat(outcomes(7))
        .contains(
            "next done 1",
            "error dead AssertionError: broken",
            "overflow dead StackOverflowError",
            "interrupted dead InterruptedException: woken",
            "cancelled dead CancellationException: off")
        .anyMatch(line -> line.startsWith("memory dead OutOfMemoryError"))
        .anyMatch(
            line ->
                line.startsWith("nul dead IOException: a\uFFFDb\uFFFDx") && line.length() < 5000);
    eventually(() -> assertThat(rig.wire.frames(Kind.NACK)).hasSize(6));
    eventually(() -> assertThat(worker.context().getInflightRepository().size()).isZero());
  }

  @Test
  void whateverARouteReturnsIsKeptExactlyOrRefusedWithTheCause() {
    List<Object> ring = new ArrayList<>();
    ring.add(List.of(ring));
    Map<String, Object> results = new HashMap<>();
    results.put("null", null);
    results.put("record", new Summary("t", Instant.EPOCH));
    results.put("text", "{\"not\": \"parsed\"}\0\ud800");
    results.put("stream", new ByteArrayInputStream("é".getBytes(UTF_8)));
    results.put("latin", new ByteArrayInputStream("é".getBytes(ISO_8859_1)));
    results.put("reader", new StringReader("é"));
    results.put("binary", new byte[] {-1, 0});
    results.put("ring", ring);
    results.put("opaque", new Object());
    results.put("huge", "x".repeat(16 * 1024 * 1024));
    results.put(
        "endless",
        new InputStream() {
          @Override
          public int read() {
            return 'x';
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            return length;
          }
        });
    rig.worker(
        "",
        exchange -> {
          if (jobId(exchange).equals("latin")) {
            exchange.setProperty(Exchange.CHARSET_NAME, "ISO-8859-1");
          }
          exchange.getMessage().setBody(results.get(jobId(exchange)));
        });

    results.keySet().forEach(id -> rig.submit(id, "{}"));

    assertThat(outcomes(results.size()))
        .contains(
            "null done null",
            "record done {\"title\":\"t\",\"at\":\"1970-01-01T00:00:00Z\"}",
            "text done \"{\\\"not\\\": \\\"parsed\\\"}\\u0000\\uD800\"",
            "stream done \"é\"",
            "latin done \"é\"",
            "reader done \"é\"",
            "binary done {\"base64\":\"/wA=\"}",
            "huge dead the result is larger than the limit of 16 MiB",
            "endless dead the result is larger than the limit of 16 MiB")
        .anyMatch(line -> line.startsWith("ring dead the result cannot be written as JSON"))
        .anyMatch(line -> line.startsWith("opaque dead the result cannot be written as JSON"));
    assertThat(rig.job("text", "result #>> '{}'")).isEqualTo("{\"not\": \"parsed\"}\uFFFD\uFFFD");
    assertThat(rig.db.number("select max(attempts) from waybill.jobs")).isEqualTo(1);
  }

  @Test
  void bigNumbersAndNulComeBackExactly() {
    String json =
        "{\"i\":123456789012345678901234567890,\"d\":0.10000000000000000000000001,\"z\":1.50,"
            + "\"s\":\"a\\u0000é\"}";
    rig.worker("", exchange -> {});

    rig.submit("a", json);

    rig.awaitState("a", "done");
    assertThat(rig.job("a", "result_text")).isEqualTo(json);
  }

  @Test
  void overrunIsInterruptedAndItsSlotStaysTakenUntilItsThreadReturns() {
    Semaphore deaf = new Semaphore(0);
    Application worker =
        rig.worker(
            "timeout=300ms&maxAttempts=1&concurrency=1",
            exchange -> {
              if (jobId(exchange).equals("sleepy")) {
                Thread.sleep(600_000);
              } else if (jobId(exchange).equals("deaf")) {
                deaf.acquireUninterruptibly();
              }
            });

    rig.submit("sleepy", "{}");
    rig.submit("deaf", "{}");
    rig.submit("next", "{}");

    rig.awaitState("deaf", "dead");
    assertThat(rig.job("sleepy", "error")).contains("overran its timeout of 300ms");
    eventually(
        () -> assertThat(worker.node().troubles().get(rig.queue)).contains("has not returned"));
    // Its consumer is closed, so that another worker could take the job.
    eventually(() -> assertThat(rig.amqp.messageCount(rig.queue)).isEqualTo(1));
    assertThat(rig.job("next", "attempts")).isEqualTo("0");

    deaf.release();
    rig.awaitState("next", "done");
    assertThat(rig.job("deaf", "state")).isEqualTo("dead");
    eventually(() -> assertThat(worker.node().troubles()).isEmpty());
  }

  @Test
  void payloadThatMissesTheSchemaIsDeadAtOnce(@TempDir Path folder) throws IOException {
    Path schema = Files.writeString(folder.resolve("job.json"), "{\"required\": [\"text\"]}");
    rig.worker("schema=" + schema, exchange -> {});

    rig.submit("good", "{\"text\": 1}");
    rig.submit("bad", "{}");

    assertThat(outcomes(2))
        .contains("good done {\"text\":1}")
        .anyMatch(
            line -> line.matches("bad dead the payload does not match the schema: .*'text'.*"));
  }

  record Summary(String title, Instant at) {}

  private List<String> outcomes(int jobs) {
    eventually(() -> assertThat(rig.count("done") + rig.count("dead")).isEqualTo(jobs));
    return rig.db.column("select concat_ws(' ', id, state, result_text, error) from waybill.jobs");
  }

  private static Object sneak(Throwable thrown) throws Exception {
    if (thrown instanceof Error error) {
      throw error;
    }
    throw (Exception) thrown;
  }

  @SuppressWarnings("InfiniteRecursion")
  private static Object recurse() {
    return List.of(recurse());
  }
}

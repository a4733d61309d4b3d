package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.impl.ValueReader;
import com.rabbitmq.client.impl.ValueWriter;
import io.waybill.attempt.body.Bodies;
import io.waybill.broker.connection.Headers;
import io.waybill.call.WrappedUri;
import io.waybill.call.wire.HttpUrl;
import io.waybill.job.submit.Due;
import io.waybill.job.worker.Rate;
import io.waybill.job.worker.Schedule;
import io.waybill.ops.Spending;
import io.waybill.ops.causes.Cause;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.ServerUrl;
import io.waybill.runtime.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The short texts of options and settings, errors, and AMQP headers. */
final class TextTargets {
  static final List<Target> ALL =
      List.of(
          Target.of(
              "options",
              Target.TYPED,
              TextTargets::options,
              "duration\n1h 30m",
              "duration\n1.5s500ms",
              "rate\n100/1m",
              "rate\n5 / s",
              "due\n2030-01-31 09:00:00+01:00",
              "due\n+10m",
              "amount\n2.50",
              "uri\nwaybill-checkpoint://http://ocr/read?a=1&checkpoint=false&b=2"),
          Target.of(
              "schedule",
              Target.TYPED,
              TextTargets::schedule,
              "Europe/Berlin\n30 2 * * *",
              "America/Santiago\n0 */15 0-3,23 1,L * MON-FRI",
              "Australia/Lord_Howe\n*/20 * * 10 */2",
              "UTC\n0 0 29 2 5#3",
              "+05:30\n@weekly"),
          Target.of(
              "url",
              Target.TYPED,
              TextTargets::url,
              "amqps://ann:p%40s/s?@one:5671,[::1]/%2F?heartbeat=5&x",
              "'amqp:///v?host=::1,two:1'",
              "https://my_host:8443/v1/chat?api-version=1",
              "http://[::1]"),
          Target.of(
              "causes",
              4000,
              TextTargets::causes,
              "page-12\nStepFailed: page-12; caused by java.io.IOException: HTTP 503 from a.b.example",
              "\nValueError: Traceback (most recent call last):\n  File \"a.py\"\nKeyError: '名前'",
              "\nwaybill-map:parts: its child 'x' in parts is dead (known: a, b)"),
          new Target("amqp-headers", Target.TYPED, TextTargets::headers, List.of(headerTable())));

  private TextTargets() {}

  private static void options(Sample sample) {
    String kind = sample.choice(List.of("duration", "rate", "due", "amount", "uri"));
    String text = sample.text();
    switch (kind) {
      case "duration" -> {
        Duration read = Durations.parse("it", text);
        assertThat(read).isBetween(Duration.ZERO, Durations.LONGEST);
        assertThat(Durations.parse("it", read.toMillis() + "ms")).isEqualTo(read);
        assertThat(Durations.parse("it", Durations.format(read)))
            .isBetween(read.multipliedBy(9).dividedBy(10), read);
      }
      case "rate" -> assertThat(Rate.parse("it", text).gapSeconds()).isPositive().isFinite();
      case "due" ->
          assertThat(Due.parse("it", text).delay()).isLessThanOrEqualTo(Durations.LONGEST);
      case "amount" -> assertThat(Spending.amount("it", text)).isNotNegative();
      default ->
          assertThat(text.length()).isGreaterThanOrEqualTo(WrappedUri.of(text).inner().length());
    }
  }

  /** It starts just before the clocks change, in the north and in the south. */
  private static void schedule(Sample sample) {
    String zone = sample.line();
    Schedule schedule = Schedule.of("it", sample.text(), zone);
    for (String start :
        List.of("2030-03-31T00:20:00Z", "2030-10-05T15:00:00Z", "2096-03-01T00:00:00Z")) {
      Instant last = Instant.parse(start);
      Instant first = schedule.next(last);
      Instant second = schedule.next(first);
      assertThat(first).isAfter(last).isBefore(second);
      assertThat(schedule.next(first.minusSeconds(1))).isEqualTo(first);
      assertThat(schedule.pending(last, second)).isEqualTo(second);
    }
  }

  private static void url(Sample sample) throws Exception {
    String text = sample.text();
    Optional<HttpUrl> http = HttpUrl.parse(text);
    if (http.isPresent()) {
      assertThat(HttpUrl.parse(http.get().toString())).isEqualTo(http);
      assertThat(http.get().port()).isBetween(0, 65_535);
      assertThat(http.get().origin()).contains(http.get().host());
      return;
    }
    ServerUrl url = ServerUrl.parse("it", text, "amqp", "amqps");
    String password = Objects.toString(url.password(), "");
    String again = "amqp://u:" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@" + url;
    ServerUrl back = Target.unrefused(() -> ServerUrl.parse("it", again, "amqp"));
    assertThat(back.hosts()).isEqualTo(url.hosts());
    assertThat(back.password()).isEqualTo(password);
  }

  /** The ledger holds no longer error. */
  private static void causes(Sample sample) {
    String step = sample.option();
    assertThat(Cause.of(Texts.error(sample.text()), step).text()).doesNotContain("*");
  }

  private static void headers(Sample sample) throws IOException {
    byte[] fields = sample.rest();
    byte[] table = ByteBuffer.allocate(4 + fields.length).putInt(fields.length).put(fields).array();
    Map<String, Object> headers;
    try {
      headers = new ValueReader(new DataInputStream(new ByteArrayInputStream(table))).readTable();
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError malformed) {
      // The client's reader is not ours, and the broker passes on only what is well formed.
      return;
    }
    var unused = Headers.dispatch(headers);
    assertThat(Headers.deathReason(headers, "work")).isNotNull();
    String json = Headers.sendersAsJson(headers);
    assertThat(Bodies.readHeaders(json)).doesNotContainKey(Headers.DISPATCH);
  }

  @SuppressWarnings("JavaUtilDate") // The client's type for a timestamp.
  private static byte[] headerTable() {
    Map<String, Object> headers = new TreeMap<>();
    headers.put(Headers.DISPATCH, 3);
    headers.put("x-death", List.of(new TreeMap<>(Map.of("queue", "work", "reason", "rejected"))));
    headers.put(
        "all", List.of(1L, 0.5, 0.5f, true, new BigDecimal("1.50"), new Date(0), new byte[2]));
    headers.put("none", null);
    ByteArrayOutputStream table = new ByteArrayOutputStream();
    try {
      new ValueWriter(new DataOutputStream(table)).writeTable(headers);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Arrays.copyOfRange(table.toByteArray(), 4, table.size());
  }
}

package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.LongStringHelper;
import io.waybill.api.WaybillHeaders;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Rig;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Messages from clients that know nothing of Waybill. */
class PlainMessageIT {
  private static final List<String> LOADED_HEADERS =
      List.of(
          "springBatchFormat",
          "x-delivery-count",
          "x-delay",
          "x-first-death-reason",
          "__TypeId__",
          "Authorization",
          "CamelHttpUri",
          "CamelWaybillJobId",
          "CamelJdbcParameters",
          "claimed",
          "CamelSpringRabbitmqDeliveryTag",
          "waybill-dispatch",
          "retry-count",
          "\0",
          "");

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void unknownIdIsAdoptedAndTheSameJsonValueRunsOnce() throws Exception {
    List<Object> bodies = new CopyOnWriteArrayList<>();
    rig.worker("concurrency=1", exchange -> bodies.add(exchange.getMessage().getBody()));

    rig.publish("a", "{\"x\": 1, \"y\": [2]}");
    rig.publish("a", "{\"y\":[2],\"x\":1}");

    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(2));
    assertThat(bodies).containsExactly(Map.of("x", 1, "y", List.of(2)));
    assertThat(rig.db.column("select id || state from waybill.jobs")).containsExactly("adone");
  }

  @Test
  void equalBodiesWithNoIdAreSeparateJobsThatKeepTheirHeadersThroughARetry() throws Exception {
    rig.worker(
        "backoff=10ms",
        exchange -> {
          if (exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, Integer.class) == 1) {
            throw new IllegalStateException();
          }
          exchange.getMessage().setBody(exchange.getMessage().getHeader(WaybillHeaders.HEADERS));
        });
    var noId = new AMQP.BasicProperties.Builder().headers(Map.of("tenant", "t")).build();

    rig.publish(noId, "1".getBytes(UTF_8));
    rig.publish(noId, "1".getBytes(UTF_8));

    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(4));
    assertThat(rig.db.column("select result_text from waybill.jobs"))
        .containsExactly("{\"tenant\":\"t\"}", "{\"tenant\":\"t\"}");
  }

  @Test
  void acceptLedgerKeepsAStrangersBytesAndLeavesItsIdFree() throws Exception {
    rig.worker("accept=ledger", exchange -> {});

    rig.publish("a", "1");
    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(1));
    rig.submit("a", "2");

    rig.awaitState("a", "done");
    assertThat(rig.db.column("select payload::text || error from waybill.jobs where id <> 'a'"))
        .singleElement()
        .asString()
        .startsWith("1message 'a' was set aside")
        .contains("accept=ledger");
  }

  @Test
  void unreadableMessageIsDeadWithItsBytesAndNoAttempt() throws Exception {
    rig.worker("", exchange -> {});

    rig.publish("a", "{\"cut");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).startsWith("unreadable: the payload is not JSON");
    assertThat(rig.job("a", "attempts || convert_from(payload_bytes, 'UTF8')"))
        .isEqualTo("0{\"cut");
  }

  @Test
  void anyMessageEndsDoneOrDeadWithItsBytesAndSteersNothing() throws Exception {
    Set<String> headersSeen = ConcurrentHashMap.newKeySet();
    rig.worker("", exchange -> headersSeen.addAll(exchange.getMessage().getHeaders().keySet()));
    Random random = new Random(20_261_231);
    List<String> bodies = new ArrayList<>();

    for (int i = 0; i < 400; i++) {
      byte[] body = body(random);
      bodies.add(HexFormat.of().formatHex(body));
      rig.amqp.basicPublish("waybill", rig.queue, properties(random, i), body);
    }
    rig.publish("last", "1");
    bodies.add("31");

    rig.awaitState("last", "done");
    eventually(() -> assertThat(rig.count("done") + rig.count("dead")).isEqualTo(bodies.size()));
    long dead = rig.count("dead");
    eventually(() -> assertThat(rig.wire.frames(Kind.ACK)).hasSize(bodies.size()));
    assertThat(rig.wire.frames(Kind.NACK)).hasSize((int) dead).noneMatch(nack -> nack.multiple());
    assertThat(rig.db.column("select encode(payload_bytes, 'hex') from waybill.jobs"))
        .containsExactlyInAnyOrderElementsOf(bodies);
    assertThat(rig.db.number("select count(error) from waybill.jobs"))
        .isEqualTo(dead)
        .isBetween(50L, 350L);
    assertThat(rig.db.number("select count(payload) + count(result) from waybill.jobs"))
        .isPositive();
    assertThat(headersSeen)
        .containsExactlyInAnyOrder(
            WaybillHeaders.JOB_ID,
            WaybillHeaders.QUEUE,
            WaybillHeaders.ATTEMPT,
            WaybillHeaders.HEADERS);
    assertThat(rig.wire.frames(Kind.CONSUME)).as("neither consumer was replaced").hasSize(2);
    assertThat(rig.wire.frames(Kind.PUBLISH)).as("no reply was sent").isEmpty();
  }

  private static byte[] body(Random random) {
    String json =
        pick(
            random,
            "{}",
            "null",
            "\"\\u0000\\ud800\"",
            "1e999999",
            "1e99999999999",
            "\uFEFF[1]",
            "",
            "{} {}",
            "{\"a\":1,\"a\":2}",
            "[".repeat(200) + "]".repeat(200),
            "[".repeat(100_000),
            "9".repeat(20_000),
            "{\"@class\":\"java.lang.Runtime\"}",
            "\"${env:HOME} {{x}} :?q\"");
    return random.nextInt(5) == 0 ? bytes(random) : json.getBytes(UTF_8);
  }

  private AMQP.BasicProperties properties(Random random, int n) {
    Map<String, Object> headers = new HashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      headers.put(LOADED_HEADERS.get(random.nextInt(LOADED_HEADERS.size())), value(random, 3));
    }
    if (random.nextInt(6) == 0) {
      Object death = pick(random, "text", 7, List.of("text"), List.of(Map.of("count", "x")));
      // RabbitMQ 3.10 loses its dead-lettering, for every queue, over a malformed list.
      if (!(death instanceof List && rig.isRabbitMq3())) {
        headers.put("x-death", death);
      }
    }
    return new AMQP.BasicProperties.Builder()
        .messageId(
            pick(random, null, "", "id-" + n, "\0" + n, "é\n'\"\\{,}" + n, "x".repeat(250) + n))
        .contentType(pick(random, null, "text/plain", "application/x-java-serialized-object", "\0"))
        .contentEncoding(pick(random, null, "gzip", "no-such-charset", "UTF-16"))
        .replyTo(pick(random, null, "amq.direct/key", "://"))
        .deliveryMode(pick(random, null, 1, 2))
        .priority(pick(random, null, 0, 255))
        .headers(headers)
        .build();
  }

  private static Object value(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 2 : 4)) {
      case 0 ->
          pick(
              random,
              null,
              "lengthHeader4",
              "\0",
              -1,
              Long.MAX_VALUE,
              Double.MAX_VALUE,
              true,
              (byte) 1);
      case 1 ->
          pick(
              random,
              bytes(random),
              LongStringHelper.asLongString(bytes(random)),
              new BigDecimal("1.25"),
              Date.from(Instant.ofEpochSecond(1L << 50)));
      case 2 -> Arrays.asList(value(random, depth - 1), value(random, depth - 1));
      default -> Map.of("k", Arrays.asList(value(random, depth - 1)));
    };
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(40)];
    random.nextBytes(bytes);
    return bytes;
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

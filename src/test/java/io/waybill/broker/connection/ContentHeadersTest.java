package io.waybill.broker.connection;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Judged by the client's own decoder, so that a client with other limits fails here. */
class ContentHeadersTest {
  @Test
  void anyHeadersDecodeToWhatTheJobWouldHaveSeenAndShallowOnesAreUntouched() throws IOException {
    Random random = new Random(20_270_104);
    for (int i = 0; i < 500; i++) {
      int depth = i % 40;
      Map<String, Object> headers = new HashMap<>(Map.of("h", value(random, depth)));
      headers.put("other", scalar(random));
      byte[] sent =
          new AMQP.BasicProperties.Builder()
              .contentType(random.nextBoolean() ? "F".repeat(200) : null)
              .contentEncoding(random.nextBoolean() ? "A" : null)
              .headers(headers)
              .messageId("id")
              .build()
              .toFrame(1, 7)
              .getPayload();
      byte[] mended = sent.clone();

      AMQP.BasicProperties read = mendAndDecode(mended);

      assertThat(Arrays.equals(sent, mended)).isEqualTo(depth <= Headers.MAX_DEPTH);
      assertThat(Headers.sendersAsJson(read.getHeaders()))
          .isEqualTo(Headers.sendersAsJson(headers));
      assertThat(read.getMessageId()).isEqualTo("id");
      assertThat(read.getBodySize()).isEqualTo(7);
    }
  }

  @Test
  void whatTheClientCannotWriteIsReadToo() throws IOException {
    ByteArrayOutputStream table = new ByteArrayOutputStream();
    for (String entry : List.of("B:ff", "u:ffff", "i:ffffffff", "L:0000000000000007")) {
      table.writeBytes(new byte[] {1, (byte) entry.charAt(0), (byte) entry.charAt(0)});
      table.writeBytes(HexFormat.of().parseHex(entry.substring(2)));
    }
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(header);
    out.writeShort(60);
    out.write(new byte[10]);
    // There are headers, and more flags, which never come.
    out.writeShort(0x2001);
    out.writeInt(table.size());
    table.writeTo(out);

    assertThat(mendAndDecode(header.toByteArray()).getHeaders())
        .isEqualTo(Map.of("B", 255, "u", 65_535, "i", 4_294_967_295L, "L", 7L));
  }

  @Test
  void nestingFarPastAnyStackIsNotFollowed() throws IOException {
    int depth = 1_000_000;
    ByteBuffer header = ByteBuffer.allocate(20 + 5 * depth);
    header.putShort((short) 60).put(new byte[10]).putShort((short) 0x2000);
    header.putInt(header.remaining() - 4).put((byte) 1).put((byte) 'h');
    for (int i = 0; i < depth; i++) {
      header.put((byte) 'A').putInt(header.remaining() - 4);
    }

    assertThat(Headers.sendersAsJson(mendAndDecode(header.array()).getHeaders()))
        .contains("[".repeat(32) + "\"(nested deeper than 32)\"]");
  }

  private static AMQP.BasicProperties mendAndDecode(byte[] header) throws IOException {
    ContentHeaders.makeDecodable(header);
    return (AMQP.BasicProperties)
        AMQImpl.readContentHeaderFrom(new DataInputStream(new ByteArrayInputStream(header)));
  }

  /** Tables and arrays exactly so deep, with other values before and after each. */
  private static Object value(Random random, int depth) {
    if (depth == 0) {
      return "end";
    }
    List<Object> members =
        new ArrayList<>(Arrays.asList(scalar(random), value(random, depth - 1), scalar(random)));
    if (random.nextBoolean()) {
      return members;
    }
    Map<String, Object> table = new HashMap<>();
    members.forEach(member -> table.put(table.size() + "k".repeat(random.nextInt(255)), member));
    return table;
  }

  private static Object scalar(Random random) {
    Object[] each = {
      null,
      true,
      (byte) 'F',
      (short) 'A',
      70,
      65L,
      1.5f,
      2.5,
      new BigDecimal("1.25"),
      "FA",
      new byte[] {'A', 0, 0, 0, 9},
      Date.from(Instant.ofEpochSecond(70))
    };
    return each[random.nextInt(each.length)];
  }
}

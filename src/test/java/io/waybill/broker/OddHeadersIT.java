package io.waybill.broker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.Frame;
import io.waybill.api.PublishFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.job.Limits;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Messages that the broker passes on, and that the client alone would close its connection for. */
class OddHeadersIT {
  /** A frame holds up to 21,000, which takes the broker seconds to encode for each delivery. */
  private static final int FAR = Integer.getInteger("test.depth", 1000);

  private static final int HEADERS_AND_ID = 0x2080;
  private static final String CUT = "\"(nested deeper than 32)\"";

  @RegisterExtension final Rig rig = new Rig();
  private final Gates bystander = new Gates();
  private ProducerTemplate template;

  @BeforeEach
  void anotherJobIsRunning() throws Exception {
    // Not through the proxy, which decodes headers with the client.
    rig.set("waybill.amqp.url", Servers.shared().amqpUrl());
    template =
        rig.worker(
                "format=bytes&concurrency=2&maxAttempts=1",
                exchange -> {
                  String id = Rig.jobId(exchange);
                  if (id.equals("bystander")) {
                    bystander.process(exchange);
                  } else if (id.startsWith("fails")) {
                    throw new IllegalStateException("as asked");
                  }
                  exchange
                      .getMessage()
                      .setBody(exchange.getMessage().getHeader(WaybillHeaders.HEADERS));
                })
            .context()
            .createProducerTemplate();
    rig.publish("bystander", "1");
    bystander.awaitRun("bystander");
  }

  @AfterEach
  void theOtherJobKeptItsChannelAndNothingIsLeft() {
    bystander.open("bystander");
    eventually(() -> assertThat(rig.receipts("bystander", "delivery")).isNotEmpty());
    assertThat(rig.receipts("bystander", "delivery")).containsExactly("ack sent");
    eventually(() -> assertThat(rig.amqp.messageCount(rig.queue + ".dead")).isZero());
  }

  @Test
  void jobRunsAndSeesItsHeadersDownToTheLimit() throws Exception {
    for (int depth : List.of(32, 33, FAR)) {
      for (char kind : List.of('A', 'F')) {
        String id = kind + "" + depth;
        send("waybill", id, nested(kind, depth));

        rig.awaitState(id, "done");
        String open = kind == 'A' ? "[" : "{\"\":";
        String close = kind == 'A' ? "]" : "}";
        assertThat(rig.job(id, "result_text"))
            .isEqualTo("{\"h\":" + open.repeat(32) + CUT + close.repeat(32) + "}");
      }
    }
  }

  @Test
  void letterIsFiledWithItsBytes() throws Exception {
    for (int depth : List.of(32, 33, FAR)) {
      for (char kind : List.of('A', 'F')) {
        send("waybill.dlx", "stray" + kind + depth, nested(kind, depth));
        send("waybill", "fails" + kind + depth, nested(kind, depth));
      }
    }

    eventually(() -> assertThat(rig.count("dead")).isEqualTo(12));
    assertThat(rig.db.column("select id from waybill.jobs where state = 'dead'"))
        .allSatisfy(
            id ->
                eventually(
                    () -> assertThat(rig.receipts(id, "letter")).containsExactly("ack sent")));
    assertThat(rig.db.column("select convert_from(payload_bytes, 'UTF8') from waybill.jobs"))
        .containsOnly("1");
  }

  @Test
  void letterIsFiledThoughTheBrokersOwnHeadersTakeItPastTheFrameLimit() throws Exception {
    int length = rig.amqp.getConnection().getFrameMax() - 50;
    byte[] text =
        ByteBuffer.allocate(5 + length)
            .put((byte) 'S')
            .putInt(length)
            .put("x".repeat(length).getBytes(UTF_8))
            .array();

    send("waybill", "fails", text);

    eventually(() -> assertThat(rig.receipts("fails", "letter")).containsExactly("ack sent"));
  }

  @Test
  void returnedPublishIsKnownAsReturned() {
    for (int depth : List.of(32, 33, 150)) {
      Object tables = 1;
      Object arrays = 1;
      for (int i = 0; i < depth; i++) {
        tables = Map.of("k", tables);
        arrays = List.of(arrays);
      }
      Map<String, Object> headers = Map.of("tables", tables, "arrays", arrays);

      Exchange sent =
          template.send(
              "waybill-publish:default?routingKey=" + rig.queue + "-not",
              exchange -> {
                exchange.getMessage().setBody("1");
                exchange.getMessage().setHeader(WaybillHeaders.HEADERS, headers);
              });

      assertThat(sent.getException(PublishFailure.class).outcome()).isEqualTo("returned");
    }
  }

  @Test
  void payloadOfTheFullSizeArrivesWhole() throws Exception {
    byte[] body = new byte[Limits.MAX_BYTES];
    Arrays.fill(body, (byte) AMQP.FRAME_HEADER);

    rig.publish(properties("full", nested('A', FAR)), body);

    rig.awaitState("full", "done");
    assertThat(
            rig.job(
                "full", "payload_bytes = convert_to(repeat(chr(2), " + body.length + "), 'UTF8')"))
        .isEqualTo("t");
  }

  /** So many arrays ({@code A}) or tables ({@code F}), one inside the other, around a true. */
  private static byte[] nested(char kind, int depth) {
    int name = kind == 'F' ? 1 : 0;
    ByteBuffer value = ByteBuffer.allocate(depth * (5 + name) + 2);
    for (int i = 0; i < depth; i++) {
      value.put((byte) kind).putInt(value.remaining() - 4).put(new byte[name]);
    }
    return value.put((byte) 't').put((byte) 1).array();
  }

  private void send(String exchange, String id, byte[] value) throws Exception {
    rig.amqp.basicPublish(exchange, rig.queue, properties(id, value), "1".getBytes(UTF_8));
    rig.amqp.waitForConfirmsOrDie();
  }

  /** With one header, {@code h}. The client's encoder recurses, and takes time by the square. */
  private static AMQP.BasicProperties properties(String id, byte[] value) {
    return new AMQP.BasicProperties() {
      @Override
      public Frame toFrame(int channel, long bodySize) throws IOException {
        Frame frame = new Frame(AMQP.FRAME_HEADER, channel);
        DataOutputStream out = frame.getOutputStream();
        out.writeShort(getClassId());
        out.writeShort(0);
        out.writeLong(bodySize);
        out.writeShort(HEADERS_AND_ID);
        out.writeInt(2 + value.length);
        out.write(new byte[] {1, 'h'});
        out.write(value);
        out.writeByte(id.length());
        out.writeBytes(id);
        return frame;
      }
    };
  }
}

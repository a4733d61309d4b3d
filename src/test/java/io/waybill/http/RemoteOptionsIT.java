package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A remote queue's options change while its route runs. */
class RemoteOptionsIT extends HttpRig {
  private static final Pattern MESSAGE =
      Pattern.compile("\"type\":\"(start|value)\",\"run\":(\\d+)");

  @Test
  void requestsAreKeptOnlyIfTheProcessThatConnectedLastSaysSo() {
    model();
    start(routes -> {});
    List<String> all = List.of("*");
    String token =
        Operations.of(worker.node())
            .access()
            .create("work", all, List.of(Right.WORK), all, null, "test")
            .token();

    for (boolean keepSteps : List.of(true, false)) {
      connect(token, keepSteps);
      String id = "keep-" + keepSteps;
      http.put(jobs + "/" + id, "1").expect(201);

      assertThat(finished(id).text("/state")).isEqualTo("done");
      http.get(queue + "/step?step=draft&id=" + id).expect(keepSteps ? 200 : 404);
    }
  }

  private void connect(String token, boolean keepSteps) {
    WebSocket socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .header("Authorization", "Bearer " + token)
            .buildAsync(
                URI.create(worker.url().orElseThrow().replace("http", "ws") + "/api/work"),
                new AsksAModel())
            .join();
    rig.closeLater(socket::abort);
    send(
        socket,
        """
        {"type":"hello","protocol":1,"process":"%s","name":"test"}\t\
        {"functions":{"%s":{"concurrency":1,"keepSteps":%s}}}
        """
            .formatted(UUID.randomUUID().toString().replace("-", ""), rig.queue, keepSteps));
    Rig.eventually(
        () ->
            assertThat(rig.db.number("select count(*) from waybill.queue where keep_steps"))
                .isEqualTo(keepSteps ? 1 : 0));
  }

  private static void send(WebSocket socket, String line) {
    socket.sendBinary(ByteBuffer.wrap(line.getBytes(UTF_8)), true).join();
  }

  /** A function that makes one model call. */
  private static final class AsksAModel implements WebSocket.Listener {
    private final StringBuilder heard = new StringBuilder();

    @Override
    public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
      heard.append(UTF_8.decode(data));
      if (last) {
        for (Matcher message = MESSAGE.matcher(heard); message.find(); ) {
          String answer =
              message.group(1).equals("start")
                  ? """
                  {"type":"model","run":%s,"call":1,"name":"draft"}\t\
                  {"body":"a secret","options":{"model":"m"}}
                  """
                  : """
                  {"type":"output","run":%s,"call":0}\t1
                  """;
          send(socket, answer.formatted(message.group(2)));
        }
        heard.setLength(0);
      }
      socket.request(1);
      return null;
    }
  }
}

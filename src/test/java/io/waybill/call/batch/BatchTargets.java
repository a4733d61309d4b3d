package io.waybill.call.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.waybill.call.wire.Connections;
import io.waybill.call.wire.HttpUrl;
import io.waybill.call.wire.Reply;
import io.waybill.fuzz.Sample;
import io.waybill.fuzz.Shared;
import io.waybill.fuzz.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a provider says of a batch, and its file of results, for the fuzzer. */
public final class BatchTargets {
  private static final Shared<Provider> PROVIDER = new Shared<>(Provider::new);

  /** The provider's form, the batch on one line, and then the results. */
  public static final List<Target> ALL =
      List.of(
          Target.of(
              "batch-results",
              Target.WRITTEN,
              sample -> Target.unrefused(() -> results(sample)),
              """
              OPENAI
              {"id":"b1","status":"completed","output_file_id":"f1","error_file_id":null,"request_counts":{"completed":1,"failed":2}}
              {"custom_id":"a-1","response":{"status_code":200,"request_id":"r","body":{"choices":[{"é":1.0}]}},"error":null}

              {"error":{"code":"batch_expired"},"custom_id":"a-2"}
              {"custom_id":"a-3","response":null,"error":{"code":"invalid_url","message":"no"}}
              """,
              """
              OPENAI
              {"id":"b1","status":"failed","errors":{"data":[{"code":"invalid","line":2,"message":"no"},{"code":"token_limit_exceeded"}]}}
              """,
              """
              ANTHROPIC
              {"id":"b1","processing_status":"ended","request_counts":{"succeeded":1,"errored":1,"expired":1}}
              {"custom_id":"a-1","result":{"type":"succeeded","message":{"content":[]}}}
              {"custom_id":"a-2","result":{"type":"errored","error":{"request_id":"r","error":{"type":"billing_error"}}}}
              {"custom_id":"a-3","result":{"type":"expired"}}"""));

  /** Answers a poll with {@code batch}, and anything else with {@code file}. */
  private static final class Provider implements AutoCloseable {
    final Connections connections = new Connections(Map.of());
    final HttpServer server;
    volatile byte[] batch;
    volatile byte[] file;

    Provider() throws IOException {
      System.setProperty("sun.net.httpserver.nodelay", "true");
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            byte[] body = exchange.getRequestURI().getPath().endsWith("/batches/b1") ? batch : file;
            exchange.sendResponseHeaders(200, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
          });
      server.start();
    }

    BatchApi api(BatchServer.Form form) {
      HttpUrl base = new HttpUrl("http://127.0.0.1:" + server.getAddress().getPort(), "/v1", "");
      return BatchApis.of(new BatchServer(form, base, Map.of(), List.of()), connections);
    }

    @Override
    public void close() {
      connections.close();
      server.stop(0);
    }
  }

  private BatchTargets() {}

  private static List<BatchApi.Result> results(Sample sample) throws Exception {
    Provider provider = PROVIDER.get();
    BatchApi api = provider.api(sample.choice(List.of(BatchServer.Form.values())));
    provider.batch = sample.lineBytes();
    provider.file = sample.rest();
    List<BatchApi.Result> results = new ArrayList<>();
    try {
      api.read(api.poll("b1"), results::add);
    } catch (BatchApi.Failed unclear) {
      assertThat(unclear).hasMessageContaining("answered with");
    }
    for (BatchApi.Result result : results) {
      Reply reply = result.reply();
      if (reply != null) {
        Reply back = KeptReply.read(new KeptReply(reply, false).write()).reply();
        assertThat(back.status()).isEqualTo(reply.status()).isBetween(200, 599);
        assertThat(back.text().getBytes(UTF_8)).isEqualTo(reply.text().getBytes(UTF_8));
      }
    }
    return results;
  }
}

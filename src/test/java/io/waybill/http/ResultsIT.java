package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.Cli;
import io.waybill.ledger.reports.Listings;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Results as one stream. */
class ResultsIT extends HttpRig {
  private static final int LARGE_JOBS = 24;

  private final String results = queue + "/results";

  @Test
  void groupsResultsComeInOrderAcrossPagesWithBareIds() {
    start("concurrency=100", this::echo);
    assertThat(http.get(results).expect(200).body()).isEmpty();
    List<String> lines =
        IntStream.range(0, 1100).mapToObj(i -> "{\"id\":" + i + ",\"n\":1.10}").toList();
    http.put(jobs + "/0?wait=60s", "\"plain\"");
    http.lines()
        .post(jobs + "?group=g", String.join("\n", lines) + "\n{\"id\":\"bad\",\"fail\":\"no\"}");
    assertThat(http.get(queue + "/groups/g?wait=60s").text("/percent")).isEqualTo("100");

    assertThat(http.get(results + "?group=g").expect(200).body().lines())
        .containsExactlyElementsOf(
            IntStream.range(0, 1100)
                .mapToObj(i -> "{\"id\":\"" + i + "\",\"result\":" + lines.get(i) + "}")
                .toList());
    assertThat(new Http(http.url(), http.headers(), HttpClient.Version.HTTP_2).get(results).lines())
        .extracting(line -> line.get("id").asText())
        .hasSize(1101)
        .startsWith("0", "g/0");
    List<JsonNode> batch = http.get(results + "?group=g&batch=true").lines();
    assertThat(batch.get(0).at("/response/body/id").asInt(-1)).isZero();
    assertThat(batch.get(1100).get("custom_id").asText()).isEqualTo("bad");
    assertThat(batch.get(1100).at("/error/message").asText()).isEqualTo("no");
    http.get(results + "?group=nobody").expect(404);
    http.get(results + "?group=").expect(400);
    with(Right.SUBMIT).get(results).expect(403);

    new Cli(rig).run("prune", "--older-than", "0").orFail();
    http.put(jobs + "/late?wait=60s", "1");
    assertThat(http.get(results).body())
        .as("after a page with no line")
        .isEqualTo("{\"id\":\"late\",\"result\":1}\n");
  }

  @Test
  void slowClientHoldsUpNobodyAndOneThatLeavesOrIsRevokedEndsItsStream() throws Exception {
    start("", exchange -> exchange.getMessage().setBody("x".repeat(Listings.RESULT_PAGE_BYTES)));
    http.lines().post(jobs + "?group=g", "0\n".repeat(LARGE_JOBS));
    http.get(queue + "/groups/g?wait=60s");
    Http other = with(Right.READ);

    try (Socket slow = other.open("GET " + results, "Connection: close");
        Socket revoked = http.open("GET " + results)) {
      assertThat(Http.nextHead(slow)).contains("200 OK", "chunked");
      Http.nextHead(revoked);
      // More than the threads that read results.
      for (int i = 0; i < 4; i++) {
        assertThat(other.head("GET " + results)).contains("200 OK");
      }
      assertThat(other.get(results).lines()).hasSize(LARGE_JOBS);
      new Cli(rig).run("token", "revoke", "app").orFail();

      assertThat(rest(revoked)).doesNotEndWith("\r\n0\r\n\r\n");
      assertThat(rest(slow)).endsWith("\"}\n\r\n0\r\n\r\n");
    }
    RequestMemory whole = new RequestMemory();
    Rig.eventually(
        () ->
            assertThat(whole.keep(Runtime.getRuntime().maxMemory() / 8 / 2))
                .as("the most that fits when all of the room is free")
                .isTrue());
    whole.release();
  }

  /** Only the end, or a failure would print megabytes. */
  private static String rest(Socket socket) throws IOException {
    socket.setSoTimeout(60_000);
    byte[] all = socket.getInputStream().readAllBytes();
    return new String(all, all.length - 20, 20, UTF_8);
  }
}

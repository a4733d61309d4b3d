package io.waybill.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import io.waybill.api.WaybillHeaders;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.RandomJson;
import io.waybill.support.Rig;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for a submit, whichever way it comes. */
class EveryFrontIT extends HttpRig {
  @TempDir Path folder;

  @Test
  void invalidUtf8IsRefusedAndAPlainMessageWithItIsDead() throws Exception {
    start();
    for (String hex :
        List.of("c0af", "e080af", "f08080af", "eda080", "eda0bdedb880", "f4908080", "e9")) {
      String bad = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
      byte[] json = ("{\"t\":\"a" + bad + "b\"}").getBytes(ISO_8859_1);
      Path file =
          Files.write(
              folder.resolve("jobs"),
              ("1\n".repeat(5000) + "{\"" + bad + "\":1}\n2").getBytes(ISO_8859_1));

      for (Http client : List.of(http, http.lines())) {
        assertThat(
                client
                    .send("POST", jobs, BodyPublishers.ofByteArray(json))
                    .join()
                    .expect(400)
                    .body())
            .contains("invalid UTF-8");
      }
      assertThat(new Cli(rig).run("submit", rig.queue, file.toString()).err())
          .contains("jobs:5001: invalid UTF-8");
      assertThat(route(json, Map.of()).getException()).hasMessageContaining("invalid UTF-8");
      rig.publish(new AMQP.BasicProperties.Builder().messageId(hex).build(), json);
      rig.awaitState(hex, "dead");
      assertThat(rig.job(hex, "error")).startsWith("unreadable").contains("invalid UTF-8");
      assertThat(finished(hex).text("/payloadEncoding")).isEqualTo("base64");
    }
    assertThat(rig.db.number("select count(*) from waybill.jobs where state <> 'dead'")).isZero();
  }

  @Test
  void routeCannotSubmitBrokenTextToATextQueue() {
    start("format=text", this::echo);

    assertThat(route(new byte[] {(byte) 0xc0, (byte) 0xaf}, Map.of()).getException())
        .hasMessageContaining("not UTF-8");
    assertThat(route("\ud800", Map.of()).getException()).hasMessageContaining("surrogate");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "bytes"})
  void sqlGivesTheSameBytesAsAJobFile(String format) {
    rig.register("format=" + format);
    for (String json :
        List.of("\"hi\"", "\"\\\"é\\n\"", "\"\"", "{\"a\": [1.50, \"b \\\" \\\\\", null]}")) {
      String id =
          Cli.json(new Cli(rig).feed(json, "submit", rig.queue, "--json")).path("id").asText();

      assertThat(sql("sql-" + id, json)).isTrue();
      assertThat(rig.job("sql-" + id, "payload_bytes")).isEqualTo(rig.job(id, "payload_bytes"));
      assertThat(sql(id, json)).isFalse();
    }
    sql("quoted", "\"\\\"hi\\\"\"");
    assertThatThrownBy(() -> sql("quoted", "\"hi\"")).hasMessageContaining("other content");
  }

  @Test
  void prunedJobIsKnownToSqlInAnySpelling() {
    start();
    Random random = new Random(2);
    List<String> values = new ArrayList<>(List.of("[".repeat(198) + "{\"a\":1}" + "]".repeat(198)));
    IntStream.range(0, 300).forEach(i -> values.add(RandomJson.value(random, 3)));
    List<String> lines =
        IntStream.range(0, values.size())
            .mapToObj(i -> "{\"v\":" + values.get(i) + ",\"id\":" + i + "}")
            .toList();
    http.lines().post(jobs, String.join("\n", lines)).expect(201);
    Rig.eventually(() -> assertThat(rig.count("done")).isEqualTo(lines.size()));
    new Cli(rig).run("prune", "--older-than", "0").orFail();

    assertThat(rig.db.number("select count(pruned_at) from waybill.jobs")).isEqualTo(lines.size());
    assertThat(
            rig.db.column(
                "select waybill.submit(?, line::jsonb ->> 'id', line::jsonb) from unnest(?) line",
                rig.queue,
                lines.toArray(String[]::new)))
        .containsOnly("f");
    assertThatThrownBy(() -> sql("1", lines.get(2))).hasMessageContaining("other content");
  }

  @Test
  void delayIsCountedByTheDatabase() {
    start();

    http.put(jobs + "/http?at=10m", "1").expect(201);
    new Cli(rig).feed("{\"id\":\"cli\"}", "submit", rig.queue, "--at", "10m").orFail();
    route("1", Map.of(WaybillHeaders.SUBMIT_AT, "10m"));

    assertThat(rig.db.column("select due_at - created_at from waybill.jobs"))
        .containsExactly("00:10:00", "00:10:00", "00:10:00");
  }

  @ParameterizedTest
  @ValueSource(ints = {900, 2500})
  void submitsOfTheSameIdsInOppositeOrdersBothSucceed(int count) throws Exception {
    start();
    CompletableFuture<Child.Exit> up;
    CompletableFuture<Http.Answer> down;
    // An open transaction with the middle id keeps either from ending before the other begins.
    try (Connection user = hold(Integer.toString(count / 2))) {
      up =
          CompletableFuture.supplyAsync(
              () -> new Cli(rig).feed(lines(0, count - 1), "submit", rig.queue, "--at", "1h"));
      awaitWaiting(1);
      down =
          http.lines().send("POST", jobs + "?at=1h", BodyPublishers.ofString(lines(count - 1, 0)));
      awaitWaiting(2);

      http.lines().post(jobs + "?at=1h", "{\"id\":\"z\"}\n{\"id\":\"y\"}").expect(201);
      user.rollback();
    }

    up.join().orFail();
    assertThat(down.join().status()).isIn(200, 201);
    assertThat(rig.count("pending")).isEqualTo(count + 2);
    List<Integer> order =
        rig.db.query(
            "select id from waybill.jobs where id < 'a' order by seq", row -> row.getInt(1));
    assertThat(order)
        .isSortedAccordingTo(
            order.get(0) == 0 ? Comparator.naturalOrder() : Comparator.reverseOrder());
    assertThat(rig.db.column("select id from waybill.jobs where id > 'a' order by seq"))
        .containsExactly("z", "y");
  }

  @Test
  void shortSubmitGivesWayToALongOneThatWillNeedItsIds() throws Exception {
    start();
    CompletableFuture<Child.Exit> longer;
    CompletableFuture<Http.Answer> shorter;
    try (Connection user = hold("1500")) {
      longer =
          CompletableFuture.supplyAsync(
              () -> new Cli(rig).feed(lines(0, 2999), "submit", rig.queue, "--at", "1h"));
      awaitWaiting(1);
      shorter =
          http.lines().send("POST", jobs, BodyPublishers.ofString("{\"id\":2500}\n{\"id\":9}"));
      awaitWaiting(2);
      user.rollback();
    }

    longer.join().orFail();
    shorter.join().expect(200);
  }

  private Connection hold(String id) throws Exception {
    Connection user = rig.db.connect();
    user.setAutoCommit(false);
    try (Statement statement = user.createStatement()) {
      statement.execute("select waybill.submit('" + rig.queue + "', '" + id + "', '0')");
    }
    return user;
  }

  private void awaitWaiting(int submits) {
    String waiting =
        "select count(*) from pg_stat_activity where usename = user and wait_event_type = 'Lock'";
    Rig.eventually(() -> assertThat(rig.db.number(waiting)).isEqualTo(submits));
  }

  private static String lines(int first, int last) {
    return IntStream.rangeClosed(0, Math.abs(last - first))
        .mapToObj(i -> "{\"id\":" + (first < last ? first + i : first - i) + "}\n")
        .collect(Collectors.joining());
  }

  private boolean sql(String id, String json) {
    return rig.db
        .column("select waybill.submit(?, ?, ?::jsonb)", rig.queue, id, json)
        .contains("t");
  }

  private Exchange route(Object body, Map<String, Object> headers) {
    return worker
        .context()
        .createFluentProducerTemplate()
        .withBody(body)
        .withHeaders(headers)
        .to(rig.uri(""))
        .send();
  }
}

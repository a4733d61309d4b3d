package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.job.payload.Content;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import io.waybill.support.Rig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * A worker and commands with a heap of 256 MB. The queue is paused, so only the fronts are tried.
 */
class LargeRequestIT {
  private static final int MIB = 1024 * 1024;

  @RegisterExtension final Rig rig = new Rig();
  @TempDir Path folder;
  private final String jobs = "/api/queues/" + rig.queue + "/jobs";
  private Jar jar;
  private Child worker;
  private Http http;

  @Test
  void largePayloadsSentAtOnceAreStoredExactlyOrRefused() throws Exception {
    start();
    Http shared = new Http(http.url(), http.headers(), HttpClient.Version.HTTP_2);
    shared.get("/api/queues").expect(200);
    List<byte[]> bodies = new ArrayList<>();
    List<CompletableFuture<Http.Answer>> answers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      byte[] body = ("\"" + ("job " + i).repeat(2 * MIB) + "\"").getBytes(UTF_8);
      BodyPublisher chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));
      bodies.add(body);
      answers.add(
          (i < 3 ? http : shared)
              .send(
                  "PUT",
                  jobs + "/" + i + "?at=1h",
                  i % 3 == 0 ? chunked : BodyPublishers.ofByteArray(body)));
    }

    for (int i = 0; i < 6; i++) {
      int status = answers.get(i).join().status();
      assertThat(status).isIn(201, 503);
      assertThat(rig.job(Integer.toString(i), "encode(sha256(payload_bytes), 'hex')"))
          .isEqualTo(
              status == 503 ? null : HexFormat.of().formatHex(Content.digest(bodies.get(i))));
    }
    assertThat(rig.count("pending")).isGreaterThanOrEqualTo(3);
    assertUnharmed();
  }

  @Test
  void stalledLargeRequestsHoldUpOnlyEachOtherAndTheirRoomComesBack() throws Exception {
    start();
    String text = "\"" + "x".repeat(16 * MIB - 2) + "\"";
    http.put(jobs + "/big?at=1h", text).expect(201);
    Socket unread = rig.closeLater(http.open("GET " + jobs + "/big"));
    assertThat(Http.nextHead(unread)).startsWith("HTTP/1.1 200");
    Socket upload =
        rig.closeLater(
            http.open(
                "PUT " + jobs + "/up", "Content-Length: " + 16 * MIB, "Expect: 100-continue"));
    Socket reader = rig.closeLater(http.open("GET " + jobs + "/big"));

    http.put(jobs + "/small", "1").expect(201);
    http.get(jobs + "/small").expect(200);
    http.put(jobs + "/medium", "\"" + "x".repeat(100_000) + "\"").expect(201);
    assertThat(upload.getInputStream().available()).isZero();
    assertThat(reader.getInputStream().available()).isZero();
    assertThat(Http.nextHead(upload)).startsWith("HTTP/1.1 503");

    for (Socket socket : List.of(unread, upload, reader)) {
      socket.close();
    }
    Rig.eventually(() -> http.put(jobs + "/big", text).expect(200));
    assertUnharmed();
  }

  @Test
  void millionsOfSmallValuesAreSubmittedComparedAndPruned() throws Exception {
    start();
    String objects = "{\"a\":[" + "{},".repeat(4 * MIB) + "1]}";

    String id = http.lines().post(jobs + "?at=1h", objects).expect(201).text("/ids/0");
    http.put(jobs + "/" + id, objects.replace("1]", "1.0]")).expect(200);
    http.post(jobs + "/" + id + "/cancel", "").expect(200);
    jar.run("prune", "--older-than", "0").orFail();

    assertThat(rig.db.number("select count(pruned_at) from waybill.jobs")).isEqualTo(1);
    assertUnharmed();
  }

  @Test
  void objectOfMillionsOfKeysIsSubmitted() throws Exception {
    start();
    String keys =
        IntStream.range(0, 1_800_000)
            .mapToObj(i -> "\"" + Integer.toString(i, 36) + "\":1")
            .collect(Collectors.joining(",", "{", "}"));

    http.put(jobs + "/wide?at=1h", keys).expect(201);

    assertUnharmed();
  }

  @Test
  void bodyThatTheHeapCannotHoldIsNeverStoredInPart() throws Exception {
    start("-Xmx48m");
    byte[] body = ("\"" + "x".repeat(15 * MIB) + "\"").getBytes(UTF_8);

    int status =
        http.send(
                "PUT",
                jobs + "/a",
                BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))
            .handle((answer, cut) -> answer == null ? 503 : answer.status())
            .join();

    assertThat(status).isEqualTo(503);
    assertThat(rig.job("a", "state")).isNull();
  }

  @Test
  void resultOfMillionsOfSmallValuesIsWrittenAsBatchOutput() {
    List<Map<String, String>> result = Collections.nCopies(4 * MIB, Map.of());
    rig.worker("", exchange -> exchange.getMessage().setBody(result));
    rig.submit("a", "1");
    rig.awaitState("a", "done");

    String line =
        new Jar(rig.wire.url(), rig.db.url()).run("results", rig.queue, "--batch").orFail();

    assertThat(line.contains("\"body\":" + rig.job("a", "result_text") + "}")).isTrue();
  }

  private void start() throws IOException {
    start("-Xmx256m");
  }

  private void start(String heap) throws IOException {
    Files.writeString(
        folder.resolve("a.camel.yaml"),
        "- from: {uri: 'waybill:%s', steps: [{setBody: {constant: 1}}]}".formatted(rig.queue));
    jar = new Jar(rig.wire.url(), rig.db.url());
    worker =
        rig.closeLater(
            jar.withJvmOption(heap)
                .withEnv("WAYBILL_HTTP_PORT", "0")
                .start("run", "--routes", folder.toString()));
    worker.awaitOutput("the console at http://127.0.0.1:");
    Cli cli = new Cli(rig);
    Rig.eventually(() -> cli.run("pause", rig.queue).orFail());
    String token =
        cli.run("token", "create", "t", "--queue", "*", "--rights", "submit,read,operate").orFail();
    http =
        Http.at(worker.err().replaceFirst("(?s).*the console at (\\S+).*", "$1")).as(token.strip());
  }

  private void assertUnharmed() {
    assertThat(worker.err()).doesNotContain("OutOfMemory", "halted");
    http.put(jobs + "/after", "1").expect(201);
  }
}

package io.waybill.call.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.app.RouteErrors;
import io.waybill.cli.Cli;
import io.waybill.job.submit.NewJob;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import io.waybill.support.StubService;
import io.waybill.support.StubService.Answer;
import io.waybill.support.StubService.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A step that is a web service. */
class ServiceIT {
  private static final String KEY = "key-0123456789abcdef";
  private static final String HOOK = "/hooks/T0PSECRET";

  @RegisterExtension final Rig rig = new Rig();
  private StubService service;

  @BeforeEach
  void startService() {
    service = rig.closeLater(new StubService());
    rig.set("waybill.service.ocr.url", service.origin()).set("waybill.service.ocr.key", KEY);
    rig.set("waybill.service.ocr.probeInterval", "200ms");
  }

  @Test
  void requestNamesItsJobAndCallAndItsSettingsGoOnlyToTheirOrigin() {
    StubService other = rig.closeLater(new StubService());
    rig.set("waybill.service.ocr.headers", "X-Team: red\nX-Region: north");
    rig.start(
        routes ->
            routes
                .from(rig.uri("backoff=10ms"))
                .setHeader("X-Route", routes.constant("mine"))
                .to("waybill-http:" + service.origin() + "/re%20ad?z=a%26b+c&a=1&a=2")
                .toD("waybill-http:" + other.origin() + "/poll?checkpoint=false&n=${body[n]}")
                .filter(routes.header(WaybillHeaders.ATTEMPT).isEqualTo(1))
                .throwException(new IOException("not yet")));

    rig.submit("é 1/2\n", "{\"n\": 1.50, \"s\": \"é\"}");
    rig.awaitState("é 1/2\n", "done");

    assertThat(rig.job("é 1/2\n", "result_text")).isEqualTo("{\"n\":1.50,\"s\":\"é\"}");
    assertThat(service.seen()).hasSize(1);
    Seen read = service.seen().get(0);
    assertThat(read.uri()).isEqualTo("/re%20ad?z=a%26b+c&a=1&a=2");
    assertThat(
            Stream.of("Content-Type", "Authorization", "X-Team", "X-Region", "X-Route")
                .map(read::header))
        .containsExactly("application/json", "Bearer " + KEY, "red", "north", null);
    assertThat(read.header("Waybill-Job-Id")).isEqualTo("%C3%A9%201%2F2%0A");
    assertThat(read.header("Waybill-Queue")).isEqualTo(rig.queue);
    String poll = other.seen().get(0).header("Idempotency-Key");
    assertThat(other.seen())
        .extracting(
            Seen::uri,
            seen -> seen.header("Waybill-Attempt"),
            seen -> seen.header("Idempotency-Key"))
        .containsExactly(tuple("/poll?n=1.50", "1", poll), tuple("/poll?n=1.50", "2", poll));
    assertThat(other.seen().get(0).headers()).doesNotContainKeys("Authorization", "X-Team");
    assertThat(rig.db.column("select call_id from waybill.calls order by started_at"))
        .containsExactly(read.header("Idempotency-Key"), poll, poll);
  }

  @Test
  void bodyGoesAsJsonAndAnyReplyThatIsTextComesBack() throws Exception {
    Map<String, Answer> answers =
        Map.of(
            "empty", Answer.of(204, ""),
            "words", Answer.of(200, "200 pages read"),
            "broken", Answer.of(200, "{\"a\":").with("Content-Type", "application/json"),
            "image", Answer.of(200, "\u0089PNG").with("Content-Type", "image/png"));
    service.answer(
        request ->
            answers.getOrDefault(request.header("Waybill-Job-Id"), StubService.echo(request)));
    worker("format=bytes&maxAttempts=1");

    Map<String, String> bodies =
        Map.of("object", " {\"a\": [1]}", "number", "12", "text", "{no \"json\"", "blank", "");
    for (String id : answers.keySet()) {
      rig.publish(id, "x");
    }
    for (var body : bodies.entrySet()) {
      rig.publish(body.getKey(), body.getValue());
    }
    rig.submit(new NewJob("binary", new byte[] {(byte) 0xFF}));

    awaitEndings(
        "id || ' ' || coalesce(result_text, 'dead')",
        "binary dead",
        "blank \"\"",
        "broken dead",
        "empty null",
        "image dead",
        "number \"12\"",
        "object {\"a\":[1]}",
        "text \"{no \\\"json\\\"\"",
        "words \"200 pages read\"");
    assertThat(rig.job("binary", "error")).contains("bytes that are no text");
    assertThat(rig.job("broken", "error")).contains("not JSON");
    assertThat(rig.job("image", "error")).contains("bytes that are no text");
  }

  @Test
  void replyIsReadInTheCharsetThatItNames() {
    String utf8 = new String("größe".getBytes(UTF_8), ISO_8859_1);
    Map<String, Answer> answers =
        Map.of(
            "latin", Answer.of(200, "größe").with("Content-Type", "text/plain; charset=iso-8859-1"),
            "quoted",
                Answer.of(200, "\"größe\"")
                    .with("Content-Type", "application/json;Charset=\"windows-1252\""),
            "unknown", Answer.of(200, utf8).with("Content-Type", "text/plain; charset=no such"),
            "unnamed", Answer.of(200, utf8).with("Content-Type", "text/plain"));
    service.answer(request -> answers.get(request.header("Waybill-Job-Id")));
    worker("maxAttempts=1");

    answers.keySet().forEach(id -> rig.submit(id, "1"));

    awaitEndings("coalesce(result #>> '{}', error)", "größe", "größe", "größe", "größe");
  }

  @Test
  void statusDecidesWhetherAJobWaitsFailsOrDies() {
    Set<String> refused = ConcurrentHashMap.newKeySet();
    service.answer(
        request ->
            refused.add(request.body())
                ? Answer.of(Integer.parseInt(request.body()), "{\"detail\": \"page 3 is blank\"}")
                    .with("Retry-After", "0.05")
                : StubService.echo(request));
    worker("backoff=10ms");

    Stream.of("400", "403", "404", "408", "409", "422", "429", "500", "503", "504")
        .forEach(status -> rig.submit(status, status));

    awaitEndings(
        "concat_ws(' ', id, state, attempts)",
        "400 dead 1",
        "403 done 1",
        "404 done 1",
        "408 done 2",
        "409 done 2",
        "422 dead 1",
        "429 done 1",
        "500 done 2",
        "503 done 1",
        "504 done 2");
    assertThat(rig.job("422", "error"))
        .isEqualTo("service " + service.origin() + ": HTTP 422: page 3 is blank");
  }

  @Test
  void longRetryAfterDelaysOnlyItsJob() {
    service.answer(
        request ->
            request.body().equals("1")
                ? Answer.of(429, "").with("Retry-After", "86400")
                : StubService.echo(request));
    worker("");

    rig.submit("a", "1");
    Rig.eventually(
        () -> assertThat(rig.job("a", "due_at > now() + interval '23 hours'")).isEqualTo("t"));
    rig.submit("b", "2");

    rig.awaitState("b", "done");
    assertThat(rig.job("a", "attempts")).isEqualTo("0");
  }

  @Test
  void redirectAfterTheWorkIsPostedOnceAndNamesItsAddress() {
    service.answer(
        request ->
            Answer.of(Integer.parseInt(request.body()), "")
                .with("Location", "https://me:T0PSECRET@example.com/orders/7?sig=T0PSECRET"));
    worker("");

    rig.submit("302", "302");
    rig.submit("303", "303");

    awaitEndings("id || ' ' || state", "302 dead", "303 dead");
    assertThat(service.seen()).hasSize(2);
    assertThat(rig.job("303", "error"))
        .contains("HTTP 303: a redirect to https://example.com/orders/7,")
        .doesNotContain("T0PSECRET");
  }

  @Test
  void timeoutAbortsACallAndGivesUpItsPlace() {
    service.answer(
        request -> {
          if (request.body().equals("0")) {
            new CountDownLatch(1).await();
          }
          return StubService.echo(request);
        });
    rig.set("waybill.service.ocr.maxConcurrent", "1");
    worker("timeout=1s&maxAttempts=1");
    rig.submit("hangs", "0");
    Rig.eventually(() -> assertThat(service.seen()).hasSize(1));
    rig.submit("next", "1");

    awaitEndings("id || ' ' || state", "hangs dead", "next done");
    assertThat(rig.db.column("select outcome from waybill.calls order by started_at"))
        .containsExactly("unknown", "ok");
    assertThat(rig.job("hangs", "error")).contains("timeout");
  }

  @Test
  void variablesSetUpAServiceAndNeitherItsKeyNorItsPathIsEverShown(@TempDir Path folder)
      throws Exception {
    service.answer(
        request ->
            Answer.of(
                Integer.parseInt(request.header("Waybill-Job-Id")),
                "Cannot POST " + request.uri() + " as " + request.header("Authorization")));
    Files.writeString(
        folder.resolve("hook.camel.yaml"),
        """
        - from:
            uri: waybill:%s?maxAttempts=1
            steps:
              - toD: waybill-http:${body}%s?sig=T0PSECRET2
        """
            .formatted(rig.queue, HOOK));
    Child worker =
        rig.closeLater(
            new Jar(Servers.shared().amqpUrl(), rig.db.url())
                .withEnv("WAYBILL_SERVICE_MY_HOOK_URL", service.origin())
                .withEnv("WAYBILL_SERVICE_MY_HOOK_KEY", KEY)
                .start("run", "--routes", folder.toString()));
    worker.awaitOutput("is being consumed");

    rig.publish("no-url", "\"nowhere\"");
    rig.publish("422", '"' + service.origin() + '"');
    rig.publish("500", '"' + service.origin() + '"');
    awaitEndings("state", "dead", "dead", "dead");
    rig.publish("401", '"' + service.origin() + '"');
    Rig.eventually(() -> assertThat(rig.events("401")).contains("postponed"));

    Cli cli = new Cli(rig);
    StringBuilder shown = new StringBuilder(cli.run("status").orFail());
    Stream.of("no-url", "422", "500", "401")
        .forEach(id -> shown.append(cli.run("show", rig.queue, id, "--json").orFail()));
    assertThat(service.seen().get(0).header("Authorization")).isEqualTo("Bearer " + KEY);
    assertThat(List.of(shown.toString(), worker.stop().err()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains(service.origin(), "Cannot POST", "must look like")
                    .doesNotContain(KEY, "T0PSECRET"));
  }

  @Test
  void neitherStepCanStandInOnCommit() {
    String hook = "waybill-http:" + service.origin() + HOOK;
    for (String step : List.of(hook, "waybill-checkpoint:log:charge")) {
      assertThatThrownBy(
              () ->
                  rig.start(
                      routes -> {
                        routes.from(rig.uri("onCommit=direct:save")).log("run");
                        routes.from("direct:save").to(step);
                      }))
          .hasMessageContaining("onCommit=direct:save leads to " + step.replace(HOOK, "") + ",");
    }
    rig.start(
        routes -> {
          routes.from(rig.uri("onCommit=direct:save")).log("run");
          routes.from("direct:save").toD("${body}");
        });

    rig.submit("a", '"' + hook + '"');
    rig.submit("b", "\"waybill-checkpoint:log:charge\"");

    awaitEndings("error like '%cannot stand inside onCommit%'", "t", "t");
    assertThat(service.seen()).isEmpty();
  }

  @Test
  void mistakeInTheSettingsFailsTheStartEvenIfEveryUrlIsComputed() {
    rig.set("waybill.service.other.key", KEY);

    assertThatThrownBy(
            () -> rig.start(routes -> routes.from(rig.uri("")).toD("waybill-http:${body}")))
        .satisfies(
            e ->
                assertThat(RouteErrors.explain(e))
                    .hasMessageStartingWith("set waybill.service.other.url"));
  }

  private Application worker(String options) {
    return rig.start(
        routes -> routes.from(rig.uri(options)).to("waybill-http:" + service.origin() + "/work"));
  }

  private void awaitEndings(String column, String... byId) {
    String finished =
        "select " + column + " from waybill.jobs where finished_at is not null order by id";
    Rig.eventually(() -> assertThat(rig.db.column(finished)).containsExactly(byId));
  }
}

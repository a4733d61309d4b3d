package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.Cli;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Checkpoints and paused services, as the API and the commands show them. */
class CallsIT extends HttpRig {
  @Test
  void reuseAndWhatItSavedAreShownAndAFreshReplayBuysAgain() {
    StubService stub = startCalling();
    Cli cli = new Cli(rig);
    String service = "service " + stub.origin();
    http.put(jobs + "/a", "1").expect(201);
    finished("a");

    http.post(jobs + "/a/replay", "").expect(200);

    JsonNode job = finished("a").json();
    assertThat(job.get("checkpoints").findValuesAsText("step")).containsExactly("model m", service);
    assertThat(job.get("checkpoints").findValuesAsText("reuses")).containsExactly("1", "1");
    assertThat(job.get("calls").findValuesAsText("reuses")).containsExactly("1", "1");
    assertThat(cli.run("show", rig.queue, "a").orFail())
        .contains(
            "model m (1), " + service + " (1)",
            "attempt 2 reused recorded work (model m)",
            "REUSED");
    assertThat(cli.run("usage").orFail())
        .containsPattern("SAVED\n.*small.* 1 call, 120 tokens, cost 0.0004\n");
    assertThat(Cli.json(cli.run("usage", "--json")).at("/total/saved/tokens").asInt())
        .isEqualTo(120);

    http.post(jobs + "/a/replay?fresh=yes", "").expect(400);
    http.post(jobs + "/a/replay?fresh=true", "").expect(200);
    finished("a");
    http.post(queue + "/replay?fresh=true", "").expect(200);
    finished("a");
    cli.run("replay", rig.queue, "--dead", "--fresh").orFail();
    finished("a");
    assertThat(stub.seen()).hasSize(8);
    assertThat(stub.seen().stream().filter(request -> request.uri().equals("/read")))
        .extracting(request -> request.header("Idempotency-Key"))
        .hasSize(4)
        .doesNotHaveDuplicates();

    mended = true;
    cli.run("replay", rig.queue, "a").orFail();
    assertThat(finished("a").json().get("checkpoints")).isEmpty();
    assertThat(stub.seen()).hasSize(8);
  }

  @Test
  void pausedServiceIsResumedOnlyByATokenOfAQueueThatCallsIt() {
    StubService stub = startCalling();
    mended = true;
    stub.answer(StubService.refusingForAnHourAtTheThirdTime(401));
    String resume = "/api/models/" + URLEncoder.encode(stub.origin(), UTF_8) + "/resume";
    http.put(jobs + "/a", "1").expect(201);
    Rig.eventually(
        () -> assertThat(http.get("/api/overview").text("/models/0/hold/kind")).isEqualTo("key"));
    var access = Operations.of(worker.node()).access();
    String reader =
        access.create("reader", List.of("*"), List.of(Right.READ), List.of(), null, "test").token();
    String stranger =
        access
            .create("stranger", List.of("other"), List.of(Right.OPERATE), List.of(), null, "test")
            .token();

    http.as(reader).post(resume, "").expect(403);
    http.as(stranger).post(resume, "").expect(400);
    http.post("/api/models/nobody/resume", "").expect(400);
    stub.answer(request -> CHAT);
    assertThat(http.post(resume, "").expect(200).text("/changed")).isEqualTo("true");

    assertThat(finished("a").text("/result")).isEqualTo("a summary");
    assertThat(http.post("/api/models/m/resume", "").expect(200).text("/changed"))
        .isEqualTo("false");
    assertThat(http.get("/api/overview").json().get("models").findValuesAsText("name"))
        .containsExactly("m");
  }
}

package io.waybill.http;

import static io.waybill.ops.access.Right.OPERATE;
import static io.waybill.ops.access.Right.READ;
import static io.waybill.ops.access.Right.SIGNAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.JobFunction;
import io.waybill.api.PermanentFailure;
import io.waybill.cli.Cli;
import io.waybill.function.Functions;
import io.waybill.support.Fault;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Parents, their children in another queue, and the notices of their deaths. */
class FamilyIT extends HttpRig {
  private final String parts = rig.anotherQueue();
  private final String notices = rig.anotherQueue();
  private final String partJobs = "/api/queues/" + parts + "/jobs";

  /** A list in either queue is mapped, by a route in the one and by a function in the other. */
  private void startFamily() {
    JobFunction<Object, ?> part =
        (job, input) -> {
          if (input instanceof List<?> list) {
            return job.map("pages", parts, list);
          } else if (!mended && input instanceof String secret) {
            throw new PermanentFailure(secret);
          }
          return input;
        };
    start(
        routes -> {
          routes.from("waybill:" + parts).to(Functions.function("part", Object.class, part));
          routes.from(rig.uri("onDead=" + notices)).to("waybill-map:" + parts);
        });
  }

  private List<String> children(String parent, String state) {
    return http.get(partJobs + "?parent=" + parent + "&state=" + state)
        .expect(200)
        .each("/items", "/id");
  }

  @Test
  void replayedChildRevivesTheAncestorsThatDiedOfItAndNoOtherJob() {
    startFamily();
    http.put(jobs + "/a", "[1, [2, \"torn\"], \"blank\", 4]").expect(201);
    http.put(jobs + "/b", "[\"blurred\"]").expect(201);
    assertThat(List.of(finished("a").text("/state"), finished("b").text("/state")))
        .containsOnly("dead");
    List<String> dead = children(rig.queue + "/a", "dead");
    assertThat(dead).hasSize(2);
    Http.Answer page = http.get(partJobs + "?limit=3&parent=" + rig.queue + "/a");
    assertThat(page.each("/items", "/state")).containsExactly("done", "dead", "dead");
    assertThat(
            http.get(partJobs + "?parent=" + rig.queue + "/a&after=" + page.text("/next"))
                .each("/items", "/state"))
        .containsExactly("done");
    assertThat(
            new Cli(rig)
                .run("list", parts, "--parent", rig.queue + "/a", "--state", "done", "--json")
                .orFail()
                .lines())
        .hasSize(2);
    String torn = children(parts + "/" + dead.get(0), "dead").get(0);

    mended = true;
    http.post(partJobs + "/" + torn + "/replay", "").expect(200);

    Http.Answer again = finished("a");
    assertThat(again.text("/error"))
        .isEqualTo("its child '%s' in %s is dead: blank", dead.get(1), parts);
    assertThat(again.text("/attemptsBegun")).isEqualTo("1");
    assertThat(again.each("/timeline", "/note")).contains("with its child");
    http.post(partJobs + "/" + dead.get(1) + "/replay", "").expect(200);
    assertThat(finished("a").json().get("result")).hasToString("[1,[2,\"torn\"],\"blank\",4]");

    assertThat(
            rig.db.column("select payload ->> 'error' from waybill.jobs where queue = ?", notices))
        .hasSize(3)
        .allMatch(
            error -> error.matches("its child '.*' in \\S+ is dead(, and 1 more are not done)?"));

    // Someone has given this one up.
    http.post(jobs + "/b/cancel", "").expect(200);
    http.post(partJobs + "/" + children(rig.queue + "/b", "dead").get(0) + "/replay", "")
        .expect(200);
    assertThat(rig.job("b", "state")).isEqualTo("cancelled");
  }

  @Test
  void functionGoesOnIfItsChildIsReplayedJustBeforeTheFailureIsRecorded() {
    CountDownLatch mayFail = new CountDownLatch(1);
    JobFunction<Object, ?> parent =
        (job, input) -> job.map("pages", parts, List.of(Map.of("fail", "torn")));
    start(
        routes -> {
          routes.from("waybill:" + parts).process(any -> mayFail.await()).process(this::echo);
          routes.from(rig.uri("")).to(Functions.function("parent", Object.class, parent));
        });
    http.put(jobs + "/a", "1").expect(201);
    rig.awaitState("a", "parked");

    try (Fault recording = rig.sql.hold("save_checkpoints")) {
      mayFail.countDown();
      recording.awaitHit();
      mended = true;
      String child = partJobs + "/" + children(rig.queue + "/a", "dead").get(0);
      http.post(child + "/replay", "").expect(200);
    }

    assertThat(finished("a").texts("/state", "/result/0/fail")).containsExactly("done", "torn");
  }

  @Test
  void functionThatDiesOfAChildWhichHasBeenReplayedMeanwhileGoesOn() {
    CountDownLatch hasFailure = new CountDownLatch(1);
    CountDownLatch replayed = new CountDownLatch(1);
    JobFunction<Object, ?> parent =
        (job, input) -> {
          try {
            return job.map("pages", parts, List.of(Map.of("fail", "torn")));
          } catch (PermanentFailure ofChild) {
            hasFailure.countDown();
            replayed.await();
            throw ofChild;
          }
        };
    start(
        routes -> {
          routes.from("waybill:" + parts).process(this::echo);
          routes.from(rig.uri("")).to(Functions.function("parent", Object.class, parent));
        });
    http.put(jobs + "/a", "1").expect(201);
    Rig.eventually(() -> assertThat(hasFailure.getCount()).isZero());

    mended = true;
    String child = partJobs + "/" + children(rig.queue + "/a", "dead").get(0);
    http.post(child + "/replay", "").expect(200);
    assertThat(http.get(child + "?wait=60s").text("/state")).isEqualTo("done");
    replayed.countDown();

    assertThat(finished("a").texts("/state", "/result/0/fail")).containsExactly("done", "torn");
  }

  @Test
  void tokenSeesNothingOfARelativeInAQueueThatItLacks() {
    startFamily();
    http.post("/api/queues/" + parts + "/pause", "").expect(200);
    http.put(jobs + "/order-17?group=march&then=" + parts, "[\"a secret\"]").expect(201);
    rig.awaitState("march/order-17", "parked");
    String child = http.get(partJobs).text("/items/0/id");
    Http ofParents = with(READ, OPERATE, SIGNAL);
    List<String> paths =
        List.of(
            jobs,
            jobs + "/march/order-17",
            "/api/jobs?id=march",
            queue + "/causes",
            queue + "/results?all=true",
            queue + "/results?batch=true",
            queue + "/groups",
            "/api/overview");
    Runnable seesNoChild =
        () ->
            paths.forEach(
                path ->
                    assertThat(ofParents.get(path).expect(200).body())
                        .as(path)
                        .doesNotContain(parts, child, "dead: a secret"));
    seesNoChild.run();
    assertThat(ofParents.put(jobs + "/march/order-17/signals/x", "").body()).doesNotContain(parts);

    http.post("/api/queues/" + parts + "/resume", "").expect(200);
    assertThat(finished("march/order-17").text("/error")).contains(parts, child, "dead: a secret");

    seesNoChild.run();
    assertThat(ofParents.get(jobs + "/march/order-17").text("/error"))
        .isEqualTo("one of its children is dead");
    Http ofChildren = with(parts, null, READ, OPERATE, SIGNAL);
    assertThat(ofChildren.get(partJobs + "/" + child).expect(200).body())
        .doesNotContain(rig.queue, "order-17", "march");
    ofChildren.get(partJobs + "?parent=" + rig.queue + "/march/order-17").expect(404);
  }

  @Test
  void eachDeathBringsOneNoticeWhateverItsCauseAndANoticesOwnDeathNone() {
    start("onDead=" + notices, this::echo);
    http.put(jobs + "/a?tenant=acme", "{\"fail\": \"no \\\"luck\\\"\"}").expect(201);
    http.put(jobs + "/fine", "1").expect(201);
    finished("a");
    finished("fine");
    http.post(jobs + "/a/replay", "").expect(200);
    finished("a");
    http.post(queue + "/pause", "").expect(200);
    http.put(jobs + "/given-up", "1").expect(201);
    http.post(jobs + "/given-up/cancel", "").expect(200);
    http.put(jobs + "/late?ttl=1ms", "1").expect(201);
    http.post(queue + "/resume", "").expect(200);
    finished("late");
    // They wait for a route that is yet to be deployed.
    Rig.eventually(
        () ->
            assertThat(http.get("/api/overview").each("/obstacles", "/reason"))
                .contains("no worker is alive for queue " + notices));

    rig.set("waybill.http.port", "off");
    rig.start(
        routes ->
            routes
                .from("waybill:" + notices + "?onDead=" + rig.queue)
                .throwException(new PermanentFailure("no pager")));

    Rig.eventually(
        () ->
            assertThat(rig.db.column("select state from waybill.jobs where queue = ?", notices))
                .containsExactly("dead", "dead", "dead"));
    String notice = "{\"queue\":\"" + rig.queue + "\",\"id\":";
    String ofA = "acme " + notice + "\"a\",\"tenant\":\"acme\",\"error\":\"no \\\"luck\\\"\"}";
    assertThat(
            rig.db.column(
                "select concat_ws(' ', tenant, convert_from(payload_bytes, 'UTF8')) from waybill.jobs where queue = ? order by seq",
                notices))
        .containsExactly(
            ofA,
            ofA,
            notice + "\"late\",\"tenant\":null,\"error\":\"expired before a worker started it\"}");
    assertThat(http.get(jobs).json().get("items")).hasSize(4);
    new Cli(rig).run("erase", rig.queue, "a").orFail();
    assertThat(
            rig.db.column(
                "select payload ->> 'id' from waybill.jobs where queue = ? and payload is not null",
                notices))
        .containsExactly("late");
    assertThatThrownBy(
            () ->
                rig.start(
                    routes -> routes.from("waybill:" + parts + "?onDead=" + parts).log("never")))
        .hasStackTraceContaining("cannot be its own onDead");
  }
}

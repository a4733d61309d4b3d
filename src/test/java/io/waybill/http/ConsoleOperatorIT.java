package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.JobFunction;
import io.waybill.api.WaybillHeaders;
import io.waybill.cli.Cli;
import io.waybill.function.Functions;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Fault;
import io.waybill.support.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** An operator follows a run, and acts on what the console shows. */
class ConsoleOperatorIT extends ConsoleRig {
  @TempDir Path downloads;

  @Test
  void functionsStepsAreListedAndEachOpenSignalHasItsButton() throws Exception {
    String hostile = "<img src=x> " + "long".repeat(40);
    JobFunction<Object, ?> code =
        (job, input) -> {
          job.step(hostile, () -> {});
          FutureTask<Boolean> boss = new FutureTask<>(() -> job.approved("boss", null));
          new Thread(boss).start();
          return job.approved("legal", null, Duration.ofDays(3)) && boss.get();
        };
    rig.set("waybill.http.port", "0");
    use(
        rig.start(
            routes -> routes.from(rig.uri("")).to(Functions.function("f", Object.class, code))));
    rig.submit("a", "7");
    rig.awaitState("a", "parked");
    signIn(http.url());
    browser.open(http.url() + "/#/queues/" + rig.queue + "/jobs/a");
    browser.await("table.steps", hostile, "Waiting", "Times out in 2d");
    lookAt("function");

    browser.press(".waits [data-key*=boss]", "Other value");
    browser.type("{\"by\": \"me\"}");
    browser.press("dialog", "Send signal");
    browser.await(".timeline", "boss = {\"by\":\"me\"}");
    Rig.eventually(() -> assertThat(browser.texts(".waits b")).containsExactly("legal"));
  }

  @Test
  void approvalShowsItsDraftAndItsOpenDialogCannotApproveANewOne() throws Exception {
    AtomicInteger drafts = new AtomicInteger();
    String longName = rig.anotherQueue("long".repeat(30));
    start(
        routes ->
            routes
                .from("waybill:" + longName)
                .setBody(exchange -> "<img src=x> draft " + drafts.incrementAndGet())
                .to("waybill-await:approval")
                .setBody(routes.header(WaybillHeaders.SIGNAL)));
    String job = "/api/queues/" + longName + "/jobs/a";
    http.put(job, "1").expect(201);
    signIn(http.url());
    lookAt("long-name");
    browser.press("#sections", "Signals");
    browser.await(".waits", "<img src=x> draft 1");
    lookAt("signals");
    browser.press(".waits", "Approve");
    browser.await("dialog", "draft 1");

    http.post(job + "/cancel", "").expect(200);
    http.post(job + "/replay?fresh=true", "").expect(200);
    browser.await(".waits", "draft 2");
    browser.press("dialog", "Approve it");

    browser.await("#toast", "nothing was sent");
    browser.press(".waits", "Reject");
    browser.press("dialog", "Reject it");
    assertThat(http.get(job + "?wait=60s").text("/result")).isEqualTo("false");
    rig.db.execute("update waybill.job set created_at = created_at - interval '2 days'");
    browser.open(http.url() + "/#/queues/" + longName + "/jobs/a");
    browser.await(".timeline .bad", "approval = false");
    assertThat(browser.texts(".timeline .at b")).hasSizeGreaterThan(1).doesNotHaveDuplicates();
    lookAt("rejected");
  }

  @Test
  void secondRunHasItsOwnProgressCostCausesAndResults() throws Exception {
    startCalling();
    mended = true;
    http.lines().post(jobs + "?group=first&tenant=acme", "1\n2\n3\n4\n5\n6").expect(201);
    http.get(queue + "/groups/first?wait=60s").expect(200);
    http.put(jobs + "/a?group=..&tenant=acme", "1").expect(201);
    rig.awaitState("../a", "done");
    mended = false;
    http.put(jobs + "/b?group=..&tenant=acme", "1").expect(201);
    rig.awaitState("../b", "dead");
    http.put("/api/tenants/acme/budget", "0.004").expect(200);
    http.lines().post(jobs + "?group=..&tenant=globex&at=1h", "7\n8").expect(201);

    signIn(http.url());
    browser.await(".groups", "100% of 6 done", "25% of 4 done");
    assertThat(browser.texts(".tenants td"))
        .containsExactly("globex", "2", "0", "0", "–", "acme", "0", "0", "0", "0.0032 of 0.004");
    lookAt("queues-groups");
    openQueue(rig.queue);
    browser.await(".models", "0.0032");
    lookAt("queue");
    browser.press(".groups", "..");
    browser.await(".tiles", "25%", "1 of 4 jobs", "0.0008");
    browser.await(".causes", "1the disk is full");
    lookAt("group");

    browser.downloadTo(downloads);
    browser.press(".heading", "Download results");
    browser.press("dialog", "Download");
    Rig.eventually(
        () ->
            assertThat(downloads)
                .isDirectoryContaining(
                    file ->
                        file.toString().endsWith(".csv")
                            && Files.contentOf(file.toFile(), UTF_8)
                                .endsWith("a,done,,a summary\r\nb,dead,the disk is full,\r\n")));

    browser.press(".heading", "Cancel");
    browser.press("dialog", "Cancel group");
    browser.await("#toast", "Cancelled 2 jobs");
    browser.await(".standing", "1 done, 1 dead, 2 cancelled");
    browser.await(".heading", "Ended with 1 dead, 2 cancelled");
    lookAt("group-ended");
    mended = true;
    browser.press(".heading", "Replay");
    browser.press("dialog", "Replay group");
    browser.await(".standing", "4 done");
    assertThat(browser.complaints()).noneMatch(line -> line.contains(http.url()));
  }

  @Test
  void causeIsListedFirstAndAnActionSparesJobsThatDiedSinceItWasShown() throws Exception {
    start();
    die("ann", "bob");
    signIn(http.url());
    openQueue(rig.queue);
    browser.await(".causes", "2Mailbox * is unknown");
    browser.press(".causes", "Cancel");
    browser.await("dialog", "Cancel 2 jobs?", "ann", "bob");

    die(IntStream.range(0, 30).mapToObj(n -> "x".repeat(n + 1)).toArray(String[]::new));
    browser.await(".causes", "32Mailbox");
    browser.press("dialog", "Cancel jobs");

    browser.await("#toast", "Cancelled 2 jobs");
    assertThat(rig.db.column("select id from waybill.jobs where state = 'cancelled'"))
        .containsExactlyInAnyOrder("ann", "bob");
    http.put(jobs + "/other", "{\"fail\": \"too long\"}").expect(201);
    rig.awaitState("other", "dead");
    browser.press(".causes", "List them in " + rig.queue);
    browser.await(".filter", "Mailbox * is unknown");
    assertThat(browser.texts(".jobs a.id")).hasSize(25).allMatch(id -> id.startsWith("x"));
    lookAt("cause");

    browser.run("scrollTo(0, document.body.scrollHeight)");
    browser.press("[data-key=Jobs]", "Older");
    Rig.eventually(() -> assertThat(browser.texts(".jobs a.id")).hasSize(5));
    browser.press("[data-key=Jobs]", "Latest");
    Rig.eventually(() -> assertThat(browser.texts(".jobs a.id")).hasSize(25));
    String top =
        "return Math.round(document.querySelector('[data-key=Jobs]').getBoundingClientRect().top)";
    Rig.eventually(() -> assertThat((Long) browser.run(top)).isBetween(0L, 40L));

    mended = true;
    browser.await(".causes", "too long");
    browser.press("main", "Replay all");
    browser.press("dialog", "Replay jobs");
    browser.await("#toast", "Replayed 31 jobs");
  }

  @Test
  void lostBrokerIsOneNoticeAndASecondPauseSaysThatItChangedNothing() throws Exception {
    rig.set("waybill.http.port", "0");
    String nightly = rig.anotherQueue();
    use(
        rig.start(
            routes -> {
              routes.from(rig.uri("")).process(this::echo);
              routes.from("waybill:" + nightly + "?cron=0 3 29 2 *").process(this::echo);
            }));
    signIn(http.url());
    browser.await(".tick", "Next tick in ");

    try (Fault away = rig.wire.refuse()) {
      rig.wire.cut();
      browser.await("#account", "No broker");
      Rig.eventually(
          () ->
              assertThat(browser.texts("main .notice"))
                  .singleElement()
                  .asString()
                  .contains("The broker is away", "the broker at "));
      lookAt("no-broker");
      assertThat(
              new Cli(rig).run("status").orFail().lines().filter(line -> line.contains("broker")))
          .singleElement()
          .asString()
          .startsWith("the broker is away: ");
    }
    browser.await("#account", "Live");

    openQueue(nightly);
    browser.await(".facts", "Next tick in ", "0 3 29 2 * in UTC");
    browser.press(".heading", "Pause");
    http.post("/api/queues/" + nightly + "/pause", "{\"reason\": \"first\"}").expect(200);
    browser.type("second", Keys.ENTER);
    browser.await("#toast", "Already paused", "keeps its first reason");
    browser.await("main .notice", "first");
    lookAt("schedule");
  }

  @Test
  void jobShowsItsFamilyAndItsContentIsFetchedOnce() throws Exception {
    rig.set("waybill.http.port", "0");
    String parts = rig.anotherQueue();
    use(
        rig.start(
            routes -> {
              routes.from(rig.uri("")).to("waybill-map:" + parts);
              routes
                  .from("waybill:" + parts)
                  .filter(routes.body().isEqualTo(2))
                  .to("waybill-sleep:2h");
            }));
    http.put(jobs + "/%20spaced?tenant=acme&priority=high", "[1, 2, 3]").expect(201);
    signIn(http.url());

    browser.type("/", " spa", Keys.ENTER);
    browser.press(".jobs", " spaced");
    browser.await(
        "main", "It waits for its children in " + parts, "1 parked, 2 done", "Tenant acme");
    browser.run("performance.clearResourceTimings()");
    String asked =
        "return performance.getEntriesByType('resource').map(e => e.name).filter(n => n.includes('/jobs/'))";
    Rig.eventually(() -> assertThat((List<?>) browser.run(asked)).isNotEmpty());
    lookAt("parent");
    assertThat((List<?>) browser.run(asked))
        .allMatch(url -> url.toString().endsWith("&brief=true"));
    assertThat(http.get(jobs + "/%20spaced?brief=true").json().get("payload").isNull()).isTrue();

    browser.press("[data-key=Children]", "1 parked");
    browser.await("h1", "Children of  spaced");
    browser.await(".tabs [aria-current]", "Parked1");
    lookAt("children");
    browser.click(".jobs a.id");
    browser.await("main", "It sleeps", "goes on in 1h", "Child 2 of  spaced");
    browser.press(".facts", "acme");
    browser.await("h1", "Tenant acme");
    lookAt("tenant");
    browser.press(".queues", parts);
    Rig.eventually(() -> assertThat(browser.texts(".jobs a.id")).hasSize(3));

    String token =
        Operations.of(worker.node())
            .access()
            .create("acme", List.of("*"), List.of(Right.READ), List.of(), "acme", "test")
            .token();
    browser.run("localStorage.setItem('waybill.token', '" + token + "')");
    browser.open(http.url() + "/#/");
    browser.await(".queues", parts, "Ready");
    lookAt("queues-of-a-tenant");
    assertThat(browser.complaints()).noneMatch(line -> line.contains(http.url()));
  }

  @Test
  void signOutThatDoesNotReachTheLedgerSaysSoAndLeavesNoDialog() throws Exception {
    start();
    signIn(http.url());
    openQueue(rig.queue);
    browser.press(".heading", "Pause");
    browser.await("dialog", "Pause " + rig.queue);

    try (Fault away = rig.sql.refuse()) {
      rig.sql.cut();
      browser.press("#account", "Sign out");
      browser.await(".sign-in", "could not be ended", "waybill token revoke console:");
    }

    assertThat(browser.texts("dialog[open]")).isEmpty();
    assertThat(browser.run("return localStorage.length")).isEqualTo(0L);
    lookAt("sign-out");
  }

  private void die(String... names) {
    String line = "{\"id\": \"%1$s\", \"fail\": \"Mailbox %1$s@example.com is unknown\"}\n";
    http.lines()
        .post(jobs, Stream.of(names).map(line::formatted).collect(Collectors.joining()))
        .expect(201);
    Stream.of(names).forEach(name -> rig.awaitState(name, "dead"));
  }
}

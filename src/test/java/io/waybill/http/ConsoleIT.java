package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import io.waybill.app.ConsoleServer;
import io.waybill.call.batch.BatchProvider;
import io.waybill.call.batch.BatchProvider.Kind;
import io.waybill.cli.Cli;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Fault;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ConsoleIT extends ConsoleRig {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @Test
  void batchIsShownWithItsProgressItsDeadlineAndItsTrouble() throws Exception {
    BatchProvider provider = rig.closeLater(new BatchProvider());
    provider.hold(true);
    provider.rewrite(Kind.POLL, body -> body.replace("\"completed\":0", "\"completed\":1"));
    rig.set("waybill.model.m.url", provider.url()).set("waybill.model.m.key", BatchProvider.KEY);
    rig.set("waybill.model.m.model", "small").set("waybill.http.port", "0");
    use(rig.start(routes -> routes.from(rig.uri("")).to("waybill-model:m?batch=24h")));
    Stream.of("a", "b", "c").forEach(id -> http.put(jobs + "/" + id, "\"a page\"").expect(201));
    signIn(http.url());

    browser.await("table.batches", "1 of 3", "In progress", "in 23h", rig.queue);
    String id = provider.created().get(0).id();
    lookAt("batches");
    provider.refuse(Kind.POLL, 1000, 500);
    openQueue(rig.queue);
    browser.await("table.batches", id);
    browser.await(".notice.warn", id + " of model m (small) is held up", "HTTP 500");
    lookAt("batch-held-up");
    browser.open(http.url() + "/#/queues/" + rig.queue + "/jobs/a");
    browser.await(".notice.pending", "It waits for the batch " + id, "deadline in 23h");
    browser.await("table.calls", "Batched");
    lookAt("batched-job");
  }

  @Test
  void operatorFindsWhyJobsDiedAndReplaysThemByKeyboard() throws Exception {
    start();
    signIn(http.url());
    browser.await("main", rig.queue, "No attempts in the last hour");
    assertThat(browser.url()).isEqualTo(http.url() + "/#/");

    http.lines()
        .post(
            jobs,
            """
            {"id": "a", "fail": "page 12 is blank"}
            {"id": "b", "fail": "page 7 is blank"}
            {"id": "c", "fail": "no such file"}""");
    browser.await(".causes", "2page # is blank", "1no such file");
    lookAt("queues");
    mended = true;
    for (int tabs = 0; tabs < 20 && !browser.focusedText().equals("Replay"); tabs++) {
      browser.type(Keys.TAB);
    }
    // The page updates itself meanwhile, and must leave the focus where it is.
    http.post(queue + "/pause", "{\"reason\":\"new parser\"}");
    browser.await(".notice", "is paused", "new parser (token:app)");
    browser.type(Keys.ENTER);
    browser.await("dialog", "Replay 2 jobs?");
    lookAt("replay-cause");
    browser.type(Keys.TAB, Keys.ENTER);
    browser.await("#toast", "Replayed 2 jobs");

    browser.click(".queues .name a");
    browser.await(".heading", "Resume");
    browser.press(".heading", "Resume");
    browser.click("dialog .primary");
    rig.awaitState("a", "done");
    assertThat(rig.job("c", "state")).isEqualTo("dead");

    browser.type("/", "a", Keys.ENTER);
    browser.await("h1", "What starts with a");
    browser.click(".jobs a.id");
    browser.await(".hand-offs", "Stored", "Confirmed", "Result committed", "Ack sent");
    browser.await(".timeline", "Replayed by console:");
    assertThat(browser.texts(".timeline .peers"))
        .startsWith("publisher → ledger", "broker → publisher", "broker → worker")
        .endsWith("worker → ledger", "worker → broker");
    browser.screenshot("job");
    assertThat(browser.complaints()).noneMatch(line -> line.contains(http.url()));
  }

  @Test
  void parkedJobIsCountedListedAndSaysWhatItWaitsFor() throws Exception {
    rig.set("waybill.http.port", "0");
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri(""))
                    .to("waybill-await:approval?timeout=3d")
                    .setBody(routes.header(WaybillHeaders.SIGNAL))));
    http.put(jobs + "/a", "1").expect(201);
    signIn(http.url());
    browser.await(".tiles", "1 parked");
    browser.screenshot("queues-parked");

    browser.click(".queues a[href$='state=parked']");
    browser.await(".tabs [aria-current]", "Parked1");
    browser.click(".jobs a.id");
    browser.await(".notice", "It waits for the signal approval", "times out in 2d");
    browser.await(".hand-offs .parked", "Parked", "Nack sent");
    lookAt("job-parked");

    browser.press(".waits", "Other value");
    browser.type("yes please");
    browser.click("dialog .primary");
    browser.await("dialog .notice", "text needs its quotes");
    lookAt("signal");
    browser.run("document.querySelector('textarea').value = '{\"n\": 1.10}'");
    browser.click("dialog .primary");
    browser.await(".timeline", "Attempt 1 parked", "Signalled by console:", "Attempt 1 done");
    browser.await(".pair", "\"n\": 1.10");
  }

  @Test
  void jobsTextStaysTextAndFitsAPhoneInTheDark() throws Exception {
    start();
    String id = "../" + MARKUP + "?#%" + "w".repeat(120);
    http.put(
        Urls.job(rig.queue, id), "{\"fail\":\"" + MARKUP + "\",\"n\":12345678901234567890.10}");
    rig.awaitState(id, "dead");
    String reader =
        Operations.of(worker.node())
            .access()
            .create("reader", List.of(rig.queue), List.of(Right.READ), List.of(), null, "test")
            .token();

    browser.open(http.url() + "/#/queues/" + rig.queue + "?state=dead");
    browser.await("h1", "Sign in");
    browser.click("input[name=token]");
    browser.type(reader, Keys.ENTER);
    browser.await(".jobs", id, MARKUP);
    browser.await(".causes", MARKUP);
    assertThat(browser.texts("main button")).containsExactly("Download results");
    Object light = browser.run("return getComputedStyle(document.body).color");

    try (var phone = browser.becomeDarkPhone()) {
      assertFitsAPhone();
      browser.click(".jobs a.id");
      browser.await("main pre", "\"n\": 12345678901234567890.10", MARKUP);
      browser.reload();
      browser.await("h1", id);
      assertFitsAPhone();
      assertThat(browser.run("return getComputedStyle(document.body).color")).isNotEqualTo(light);
      browser.screenshot("job-phone");
    }

    new Cli(rig).run("token", "revoke", "reader").orFail();
    browser.await("main", "Sign in", "Your session has ended");
  }

  @Test
  void longTimelineIsCutAtItsLatestThousandEntriesAndEveryFrontSaysSo() throws Exception {
    start();
    http.put(jobs + "/a?at=1h", "1").expect(201);
    rig.db.execute(
        "insert into waybill.event (job, at, kind, attempt)"
            + " select seq, now() + n * interval '1 millisecond', 'postponed', n"
            + " from waybill.job, generate_series(1, 1500) as n");

    Http.Answer job = http.get(jobs + "/a").expect(200);
    assertThat(job.json().get("timeline")).hasSize(1002);
    assertThat(job.text("/timeline/0/kind")).isEqualTo("stored");
    assertThat(job.text("/timeline/1/kind")).isEqualTo("omitted");
    assertThat(job.json().at("/timeline/1").has("at")).isFalse();
    assertThat(job.text("/timeline/2/attempt")).isEqualTo("501");
    assertThat(job.text("/timeline/1001/attempt")).isEqualTo("1500");

    assertThat(new Cli(rig).run("show", rig.queue, "a").orFail().lines())
        .anyMatch(line -> line.matches("- +ledger +omitted .only the latest 1,000 entries.*"));

    signIn(http.url());
    browser.await("main", rig.queue);
    browser.open(http.url() + "/#/queues/" + rig.queue + "/jobs/a");
    browser.await("main", "Without at least 802 earlier lines", "Attempt 1500 postponed");
  }

  @Test
  void operatorResumesAServiceAndSeesWhatAReplayReused() throws Exception {
    StubService stub = startCalling();
    stub.answer(StubService.refusingForAnHourAtTheThirdTime(301));
    http.put(jobs + "/a", "1").expect(201);
    rig.db.execute(
        """
        with model as (insert into waybill.model (name, queues) values ('other', array[?]))
        insert into waybill.target (key, name, model, pause, reason, paused_since)
        values ('other large', 'other', 'large', 'unset', 'set its key', now())""",
        rig.queue);
    http.put(jobs + "/unset?at=1h", "1").expect(201);
    rig.db.execute(
        "update waybill.live set wait_kind = 'pause', wait_key = 'other large', wait_since = now()"
            + " where seq = (select seq from waybill.jobs where id = 'unset')");
    Rig.eventually(() -> assertThat(rig.events("a")).contains("postponed"));
    signIn(http.url());
    browser.await(
        ".notice",
        "Service " + stub.origin() + " is paused (every call refused)",
        "Model other (large) is paused (not set up)");
    browser.await(".queues", "Service paused");
    assertThat(browser.texts(".models td.name b")).containsExactly("other");
    assertThat(browser.texts(".notice button")).hasSize(1);
    lookAt("paused");

    stub.answer(request -> CHAT);
    browser.click(".notice button");
    browser.click("dialog .primary");
    browser.await("#toast", "Resumed");
    finished("a");
    http.post(jobs + "/a/replay", "").expect(200);
    finished("a");
    browser.open(http.url() + "/#/queues/" + rig.queue + "/jobs/a");
    browser.await(".timeline", "Attempt 2 reused recorded work", "model m");
    assertThat(browser.texts(".steps b")).containsExactly("service " + stub.origin(), "model m");
    assertThat(browser.texts(".calls td[data-label=Reused]"))
        .containsExactly("0", "0", "0", "1", "1");
    lookAt("steps");
    browser.click(".steps tr:last-child button");
    browser.await("dialog", "Output", "a summary");
    browser.press("dialog", "Close");

    browser.run("scrollTo(0, 0)");
    browser.click(".heading .primary");
    browser.click("dialog input[name=fresh]");
    browser.screenshot("replay");
    browser.click("dialog .primary");
    Rig.eventually(() -> assertThat(stub.seen()).hasSize(5));
    assertThat(browser.complaints()).noneMatch(line -> line.contains(http.url()));
  }

  @Test
  void modelWithNoPricesIsNotShownAsFree() throws Exception {
    start();
    rig.db.execute(
        "insert into waybill.model (name, queues, input_tokens, output_tokens, cost) values"
            + " ('priced', array[?], 100, 20, 1.5), ('unpriced', array[?], 100, 20, 0)",
        rig.queue,
        rig.queue);
    signIn(http.url());
    browser.await(".models", "unpriced");
    browser.screenshot("models");
    assertThat(browser.texts(".models tbody td.wide")).containsExactly("0.00", "–");
    assertThat(browser.texts(".models tbody td:last-child")).containsExactly("1.50", "–");
  }

  @Test
  void consoleWithNoWorkerSaysWhatIsEmptyMissingOrOutOfDate() throws Exception {
    new Cli(rig).run("migrate").orFail();
    String url = rig.closeLater(new ConsoleServer(rig.settings())).url();
    signIn(url);
    browser.await("main", "No queues yet");
    browser.screenshot("empty");

    try (Fault away = rig.sql.refuse()) {
      browser.await("#trouble", "out of date", "database");
      browser.screenshot("outage");
    }
    Rig.eventually(() -> assertThat(browser.texts("#trouble")).containsExactly(""));

    browser.open(url + "/#/queues/nowhere/jobs/a");
    browser.await("main", "Not found", "Unknown queue 'nowhere'");
    browser.click("#account button");
    browser.await("h1", "Sign in");
    assertThat(rig.db.number("select count(*) from waybill.token")).isZero();
  }
}

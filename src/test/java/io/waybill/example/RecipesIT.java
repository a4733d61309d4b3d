package io.waybill.example;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.runtime.text.Json;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import io.waybill.support.StubService;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What the recipes promise beyond the runs that {@link RecipePagesIT} takes from their pages.
 * {@code AskIT} runs the spreadsheet, {@link ExamplesIT} the pipeline, and {@link AgentIT} the
 * agent.
 */
class RecipesIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void onlyTheApprovedDraftIsSent() throws IOException {
    StubService model = model();
    StubService desk = rig.closeLater(new StubService());
    desk.answer(request -> StubService.Answer.of(204, ""));
    rig.set("desk.url", desk.origin());
    Examples.start(rig, "approval/approval.camel.yaml", "replies");
    List<String> ids = List.of("yes", "no", "unclear");
    for (String id : ids) {
      rig.submit(id, "{\"text\": \"Well, " + id + "?\"}");
    }
    ids.forEach(id -> rig.awaitState(id, "parked"));
    assertThat(desk.seen()).extracting(StubService.Seen::uri).hasSize(3).containsOnly("/review");

    waybill("signal", rig.queue, "yes", "approval");
    waybill("signal", rig.queue, "no", "approval", "false");
    waybill("signal", rig.queue, "unclear", "approval", "{\"approved\": false}");

    assertThat(ids.stream().map(this::result)).containsExactly("sent", "rejected", "rejected");
    assertThat(desk.seen().subList(3, desk.seen().size()))
        .extracting(seen -> seen.uri() + " " + seen.body())
        .containsExactly("/send {\"draft\":\"Draft a short reply to this customer: Well, yes?\"}");
    assertThat(model.seen()).hasSize(3);
  }

  @Test
  void customerWithNoBudgetWaitsAndHoldsUpNoOther() throws IOException {
    StubService model = model();
    rig.set("waybill.model.default.inputPrice", "1").set("waybill.model.default.outputPrice", "1");
    Examples.start(rig, "customers/customers.camel.yaml", "questions");
    waybill("budget", "--tenant", "*", "5");
    waybill("budget", "--tenant", "acme", "0");

    waybill("submit", rig.queue, file("customers/questions.jsonl"), "--tenant-field", "customer");

    assertThat(result("globex-1"))
        .isEqualTo("Answer this question from globex: What is a waybill?");
    assertThat(model.seen()).hasSize(1);

    waybill("budget", "--tenant", "acme", "50");

    eventually(() -> assertThat(rig.count("done")).isEqualTo(4));
    assertThat(model.seen()).hasSize(4);
  }

  @Test
  void tickTotalsTheDayBeforeItInBerlin() throws IOException {
    rig.db.execute(Files.readString(Examples.FOLDER.resolve("nightly/schema.sql")));
    rig.db.execute(
        "insert into sale values ('2026-01-03 22:59Z', 100), ('2026-01-03 23:00Z', 1.50),"
            + " ('2026-01-04 22:59Z', 2), ('2026-01-04 23:00Z', 100)");
    Examples.start(rig, "nightly/nightly.camel.yaml", "daily-totals");

    rig.submit("busy", "{\"tick\": \"2026-01-05T01:00:00Z\"}");
    rig.submit("idle", "{\"tick\": \"2026-01-02T01:00:00Z\"}");

    assertThat(result("busy")).isEqualTo("{\"day\": \"2026-01-04\", \"amount\": 3.50}");
    rig.awaitState("idle", "done");
    // A real tick may come while the test runs.
    assertThat(rig.db.column("select day || ' ' || amount from daily_total"))
        .contains("2026-01-04 3.50", "2026-01-01 0");
    eventually(
        () -> assertThat(waybill("status", "--json")).contains("0 2 * * *", "Europe/Berlin"));
  }

  @Test
  void compiledStepGetsARecordAndAMisfitIsNotRetried() throws IOException {
    Examples.start(
        rig, "typed/typed.camel.yaml", Map.of("quotes", rig.queue), Examples.classes("typed"));

    rig.submit("fits", "{\"lines\": [{\"quantity\": 3, \"price\": 0.10}]}");
    rig.submit("misfit", "{\"lines\": [{\"quantity\": 1.5, \"price\": 2}]}");

    assertThat(result("fits")).isEqualTo("{\"total\": 0.30}");
    rig.awaitState("misfit", "dead");
    assertThat(rig.job("misfit", "error")).contains("quantity must be a whole number");
    assertThat(rig.job("misfit", "attempts")).isEqualTo("1");
  }

  @Test
  void pythonGivesTheResultOrTheCauseOfDeath() throws IOException {
    Child python =
        rig.closeLater(new Child(List.of("python3", file("python/words.py"), "0"), Map.of()));
    python.awaitOutput(" is ready");
    rig.set("words.url", python.out().substring(0, python.out().indexOf(' ')));
    Examples.start(rig, "python/python.camel.yaml", "words");

    rig.submit("text", "{\"text\": \"Tea or Café or café or\"}");
    rig.submit("none", "{}");

    assertThat(result("text"))
        .isEqualTo("{\"words\": 6, \"commonest\": [\"or\", \"café\", \"tea\"]}");
    rig.awaitState("none", "dead");
    assertThat(rig.job("none", "error")).contains("the job needs a text");
  }

  @Test
  void webhookHearsOnceHowTheGroupEnded() throws IOException {
    StubService hook = rig.closeLater(new StubService());
    rig.set("webhook.url", hook.origin() + "/ended");
    String notices = rig.anotherQueue();
    Map<String, String> queues = Map.of("uploads", rig.queue, "notices", notices);
    Examples.start(rig, "webhook/webhook.camel.yaml", queues, getClass().getClassLoader());
    String jobs = "{\"name\": \"a\", \"text\": \"Ships sail.\"}\n{\"name\": \"no text\"}";

    new Cli(rig).feed(jobs, "submit", rig.queue, "--group", "march", "--then", notices).orFail();

    String states = "select state from waybill.jobs where queue = ?";
    eventually(() -> assertThat(rig.db.column(states, notices)).containsExactly("done"));
    assertThat(hook.seen()).extracting(StubService.Seen::uri).containsExactly("/ended");
    assertThat(Json.MAPPER.readValue(hook.seen().get(0).body(), Object.class))
        .isEqualTo(
            Map.of("queue", rig.queue, "group", "march", "done", 1, "dead", 1, "cancelled", 0));
  }

  private StubService model() {
    StubService model = rig.closeLater(new StubService());
    model.answer(Examples::quote);
    rig.set("waybill.model.default.url", model.origin()).set("waybill.model.default.model", "m");
    return model;
  }

  private String waybill(String... arguments) {
    return new Cli(rig).run(arguments).orFail();
  }

  private String result(String id) {
    rig.awaitState(id, "done");
    return rig.job(id, "result #>> '{}'");
  }

  private static String file(String name) {
    return Examples.FOLDER.resolve(name).toString();
  }
}

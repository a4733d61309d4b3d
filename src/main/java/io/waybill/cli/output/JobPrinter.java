package io.waybill.cli.output;

import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.ledger.calls.CallReports.JobCall;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Relations;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.ops.inspect.OpenWait;
import io.waybill.ops.inspect.Steps;
import io.waybill.ops.inspect.Timeline;
import io.waybill.runtime.text.Texts;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One job for people: its fields, its steps, its timeline and its calls. */
public final class JobPrinter {
  private static final int SHOWN_CHARACTERS = 400;
  private static final int OUTPUT_CHARACTERS = 80;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private JobPrinter() {}

  public static void print(JobDetail job, Terminal terminal) {
    fields(job).print(terminal);
    printSteps(job.steps(), terminal);
    terminal.line("");
    TextTable timeline = new TextTable().row("TIME", "WHO", "CHANNEL", "TAG", "WHAT");
    for (Timeline.Entry entry : job.timeline()) {
      Histories.Fact fact = entry.fact();
      timeline.row(
          fact.at() == null ? "-" : TIME.format(fact.at()),
          entry.lane(),
          Objects.toString(fact.channel(), ""),
          Objects.toString(fact.tag(), ""),
          Words.shortened(entry.text(), SHOWN_CHARACTERS));
    }
    timeline.print(terminal);
    printCalls(job.calls(), terminal);
  }

  private static TextTable fields(JobDetail job) {
    Listings.JobSummary summary = job.summary();
    TextTable table =
        new TextTable()
            .row("queue", job.queue())
            .row("id", summary.id())
            .row("state", summary.state() + (summary.prunedAt() == null ? "" : ", pruned"))
            .row("attempts", summary.attemptsBegun());
    job.obstacles().forEach(obstacle -> table.row("not running", Words.obstacle(obstacle)));
    for (OpenWait wait : job.waits()) {
      if (wait.signal() != null) {
        table.row("waits for", wait.signal() + " (--wait-id " + wait.waitId() + ")");
      }
      // Whole, since someone may approve it.
      if (wait.about() != null && !wait.about().equals("null")) {
        table.row("about", wait.about());
      }
    }
    addRelations(table, job.relations());
    Optional.ofNullable(summary.failedStep()).ifPresent(step -> table.row("failed at", step));
    if (job.expiresAt() != null) {
      table.row("expires", Words.time(job.expiresAt()));
    }
    if (!job.checkpoints().isEmpty()) {
      table.row("checkpoints", checkpoints(job));
    }
    addJson(table, "headers", job.headers());
    addJson(
        table,
        "base64".equals(job.payloadEncoding()) ? "payload (base64)" : "payload",
        job.payload());
    addJson(table, "result", job.result());
    if (summary.error() != null) {
      // A traceback keeps its lines. Each is indented, so none can pass for a field.
      String label = summary.state() == JobState.DEAD ? "error" : "last error";
      for (String line : summary.error().split("\n", -1)) {
        table.row(label, line);
        label = "";
      }
    }
    return table;
  }

  private static void addRelations(TextTable table, Relations job) {
    Optional.ofNullable(job.parked()).ifPresent(parked -> table.row("parked at", parked.step()));
    Optional.ofNullable(job.tenant()).ifPresent(tenant -> table.row("tenant", tenant));
    if (job.priority() != Priority.NORMAL) {
      table.row("priority", job.priority());
    }
    Optional.ofNullable(job.group()).ifPresent(group -> table.row("group", group));
    Optional.ofNullable(job.parent())
        .ifPresent(
            parent ->
                table.row(
                    "parent", parent.queue() + " " + parent.id() + ", at index " + parent.index()));
    Optional.ofNullable(job.children())
        .ifPresent(
            children ->
                table.row("children", Words.counts(children.jobs()) + " in " + children.queue()));
    if (!job.signals().isEmpty()) {
      table.row("signals", String.join(", ", job.signals()));
    }
    Optional.ofNullable(job.cost())
        .ifPresent(cost -> table.row("cost", ModelWords.cost(cost, job.costIsPartial())));
  }

  /** Such as {@code model default (3), direct:charge (1)}. */
  private static String checkpoints(JobDetail job) {
    return job.checkpoints().stream()
        .collect(
            Collectors.groupingBy(Histories.Checkpoint::step, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(step -> step.getKey() + " (" + step.getValue() + ")")
        .collect(Collectors.joining(", "));
  }

  private static void addJson(TextTable table, String name, @Nullable Object json) {
    if (json != null) {
      String whole = json.toString();
      String shown = Words.shortened(whole, SHOWN_CHARACTERS);
      table.row(name, shown.equals(whole) ? whole : shown + " (--json has all of it)");
    }
  }

  private static void printSteps(Steps steps, Terminal terminal) {
    if (steps.steps().isEmpty()) {
      return;
    }
    TextTable table =
        new TextTable().row("STEP", "KIND", "STATE", "RECORDED", "MS", "COST", "DETAIL");
    for (Steps.Step step : steps.steps()) {
      table.row(
          step.name(),
          step.kind(),
          step.state(),
          Words.time(step.at()),
          orDash(step.millis()),
          ModelWords.cost(step.cost(), step.costIsPartial()),
          detail(step));
    }
    terminal.line("");
    table.print(terminal);
    if (steps.stepsOmitted() > 0) {
      terminal.line("(" + Texts.count(steps.stepsOmitted(), "earlier step") + " left out)");
    }
  }

  private static String detail(Steps.Step step) {
    Integer children = step.children();
    return Stream.of(
            step.unasked() ? "not asked for by the latest run" : null,
            step.until() == null ? null : "until " + Words.time(step.until()),
            step.model() == null ? null : "answered by " + step.model(),
            children == null ? null : Words.jobs(children) + " in " + step.queue(),
            step.error() == null ? null : step.error().lines().findFirst().orElse(null),
            step.outputStart() == null
                ? null
                : "gave " + Words.shortened(step.outputStart(), OUTPUT_CHARACTERS))
        .filter(Objects::nonNull)
        .collect(Collectors.joining("; "));
  }

  private static void printCalls(List<JobCall> calls, Terminal terminal) {
    if (calls.isEmpty()) {
      return;
    }
    TextTable table =
        new TextTable()
            .row(
                "CALLED",
                "ATTEMPT",
                "MODEL",
                "OUTCOME",
                "HTTP",
                "MS",
                "IN",
                "OUT",
                "COST",
                "REUSED",
                "REQUEST ID");
    for (JobCall call : calls) {
      table.row(
          Words.time(call.startedAt()),
          call.attempt(),
          ModelWords.model(call.name(), call.model()),
          call.outcome()
              + (call.batchDiscount() == null || call.outcome().equals("batched")
                  ? ""
                  : " (batch)"),
          orDash(call.status()),
          orDash(call.latencyMillis()),
          orDash(call.inputTokens()),
          orDash(call.outputTokens()),
          ModelWords.cost(call.cost()),
          call.reuses(),
          orDash(call.requestId()));
    }
    terminal.line("");
    table.print(terminal);
  }

  private static String orDash(@Nullable Object value) {
    return Objects.toString(value, "-");
  }
}

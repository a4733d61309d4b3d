package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Relations;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.ops.inspect.Timeline;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one job, and each hand-off and attempt in its life.")
final class ShowCommand extends QueueCommand {
  private static final int SHOWN_CHARACTERS = 400;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  @Parameters(index = "1", paramLabel = "ID", description = "The job's id.")
  String id = "";

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      JobDetail job = client.operations().show(queue, id);
      print(job, () -> describe(job, terminal()));
      return Exit.FINE;
    }
  }

  static void describe(JobDetail job, Terminal terminal) {
    fields(job).print(terminal);
    terminal.line("");
    Table timeline = new Table().row("TIME", "WHO", "CHANNEL", "TAG", "WHAT");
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
    ModelWords.print(job.calls(), terminal);
  }

  private static Table fields(JobDetail job) {
    Listings.JobSummary summary = job.summary();
    Table table =
        new Table()
            .row("queue", job.queue())
            .row("id", summary.id())
            .row("state", summary.state() + (summary.prunedAt() == null ? "" : ", pruned"))
            .row("attempts", summary.attempts());
    job.obstacles().forEach(obstacle -> table.row("not running", Words.obstacle(obstacle)));
    addRelations(table, job.relations());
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
      table.row(summary.state() == JobState.DEAD ? "error" : "last error", summary.error());
    }
    return table;
  }

  private static void addRelations(Table table, Relations job) {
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
    Optional.ofNullable(job.cost()).ifPresent(cost -> table.row("cost", ModelWords.cost(cost)));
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

  private static void addJson(Table table, String name, @Nullable Object json) {
    if (json != null) {
      String whole = json.toString();
      String shown = Words.shortened(whole, SHOWN_CHARACTERS);
      table.row(name, shown.equals(whole) ? whole : shown + " (--json has all of it)");
    }
  }
}

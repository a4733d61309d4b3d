package io.waybill.cli;

import io.waybill.cli.output.ModelWords;
import io.waybill.cli.output.TextTable;
import io.waybill.ledger.calls.CallReports.By;
import io.waybill.ledger.calls.CallReports.Line;
import io.waybill.ledger.calls.CallReports.Totals;
import io.waybill.ledger.calls.CallReports.Usage;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import io.waybill.runtime.text.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "usage", description = "Total the model calls, their tokens and their cost.")
final class UsageCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: every queue.")
  @Nullable String queue;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Only that group's jobs and their descendants.")
  @Nullable String group;

  @Option(names = "--tenant", paramLabel = "T", description = "Only that tenant's jobs.")
  @Nullable String tenant;

  @Option(
      names = "--by",
      paramLabel = "WHAT",
      description = "A line for each model, tenant, group or UTC day. Default: model.")
  String by = By.MODEL.toString();

  @Option(names = "--since", paramLabel = "D", description = "Only the last D, such as 24h.")
  @Nullable String since;

  @Override
  public Integer call() {
    Duration range = since == null ? null : Durations.parsePositive("--since", since);
    By each = Choices.parse("--by", by, List.of(By.values()));
    if (group != null && queue == null) {
      throw new BadInput("--group needs the group's queue");
    }
    Usage usage =
        queue == null
            ? operations().spending().usageEverywhere(tenant, each, range)
            : operations()
                .spending()
                .usage(Reach.ALL, operations().scope(queue, group, tenant), each, range);
    print(usage, () -> describe(usage, each));
    return Exit.FINE;
  }

  private void describe(Usage usage, By each) {
    Totals total = usage.total();
    if (total.calls() == 0) {
      terminal().line("No model calls.");
      return;
    }
    boolean byQueue = each == By.MODEL || each == By.GROUP;
    TextTable table =
        new TextTable()
            .row(
                byQueue ? "QUEUE" : each.name(),
                byQueue ? each.name() : "",
                "CALLS",
                "UNKNOWN",
                "TOKENS IN",
                "TOKENS OUT",
                "COST",
                "NO RESULT",
                "SAVED");
    for (Line line : usage.lines()) {
      String model =
          ModelWords.model(Objects.toString(line.name(), ""), Objects.toString(line.model(), ""));
      row(
          table,
          Objects.toString(
              byQueue ? line.queue() : each == By.DAY ? line.day() : line.tenant(), "(none)"),
          Objects.toString(line.group(), model),
          line.usage());
    }
    if (usage.lines().size() > 1) {
      row(table, "total", "", total);
    }
    table.print(terminal());
    if (total.savedByBatches().calls() > 0) {
      BigDecimal saved = total.savedByBatches().cost();
      terminal()
          .line(
              "Batches answered "
                  + ModelWords.calls(total.savedByBatches().calls())
                  + (saved == null
                      ? ""
                      : ", for " + ModelWords.cost(saved) + " less than the full price")
                  + ".");
    }
    if (total.inBatches() > 0) {
      terminal()
          .line(
              "The tokens and COST leave out "
                  + ModelWords.calls(total.inBatches())
                  + " that no batch has answered yet.");
    }
    if (total.unknown() > 0) {
      terminal().line("UNKNOWN calls gave no count of tokens. They may have cost more on top.");
    }
    if (total.unpriced() > 0) {
      terminal()
          .line(
              "COST leaves out "
                  + ModelWords.calls(total.unpriced())
                  + " made without waybill.model.NAME.inputPrice and .outputPrice.");
    }
  }

  private static void row(TextTable table, String first, String second, Totals usage) {
    table.row(
        first,
        second,
        usage.calls(),
        usage.unknown(),
        usage.inputTokens(),
        usage.outputTokens(),
        ModelWords.cost(usage.cost()),
        ModelWords.part(usage.noResult()),
        ModelWords.part(usage.saved()));
  }
}

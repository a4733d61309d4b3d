package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.ledger.models.CallReports.Line;
import io.waybill.ledger.models.CallReports.Totals;
import io.waybill.ledger.models.CallReports.Usage;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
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

  @Option(names = "--since", paramLabel = "D", description = "Only the last D, such as 24h.")
  @Nullable String since;

  @Override
  public Integer call() {
    Duration range = since == null ? null : Durations.parsePositive("--since", since);
    if (group != null && queue == null) {
      throw new BadInput("--group needs the group's queue");
    }
    try (Client client = Client.ofLedger(settings())) {
      Usage usage =
          client
              .operations()
              .usage(queue == null ? null : client.operations().scope(queue, group), range);
      print(usage, () -> describe(usage));
      return Exit.FINE;
    }
  }

  private void describe(Usage usage) {
    Totals total = usage.total();
    if (total.calls() == 0) {
      terminal().line("No model calls.");
      return;
    }
    Table table =
        new Table()
            .row(
                "QUEUE",
                "MODEL",
                "CALLS",
                "UNKNOWN",
                "TOKENS IN",
                "TOKENS OUT",
                "COST",
                "NO RESULT",
                "SAVED");
    for (Line line : usage.lines()) {
      row(table, line.queue(), ModelWords.model(line.name(), line.model()), line.usage());
    }
    if (usage.lines().size() > 1) {
      row(table, "total", "", total);
    }
    table.print(terminal());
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

  private static void row(Table table, String queue, String model, Totals usage) {
    table.row(
        queue,
        model,
        usage.calls(),
        usage.unknown(),
        usage.inputTokens(),
        usage.outputTokens(),
        ModelWords.cost(usage.cost()),
        ModelWords.part(usage.noResult()),
        ModelWords.part(usage.saved()));
  }
}

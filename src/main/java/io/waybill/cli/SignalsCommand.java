package io.waybill.cli;

import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.OpenWait;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "signals",
    description = "List the signals that parked jobs wait for, and what each is about.")
final class SignalsCommand extends Subcommand {
  private static final int ABOUT_WIDTH = 100;

  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: every queue.")
  @Nullable String queue;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many jobs. Default: 100.")
  int limit = 100;

  @Mixin Cursor cursor = new Cursor();

  @Override
  public Integer call() {
    Reach chosen = queue == null ? Reach.ALL : Reach.ALL.only(operations().queue(queue).name());
    Page<OpenWait> page = operations().jobs().awaitedSignals(chosen, cursor.after, limit);
    print(page, () -> describe(page.items()));
    Cursor.noteNext(terminal(), page.next());
    return Exit.FINE;
  }

  private void describe(List<OpenWait> waits) {
    if (waits.isEmpty()) {
      terminal().line("No job waits for a signal.");
      return;
    }
    TextTable table =
        new TextTable().row("QUEUE", "ID", "SIGNAL", "WAIT ID", "SINCE", "UNTIL", "ABOUT");
    for (OpenWait wait : waits) {
      table.row(
          wait.queue(),
          wait.id(),
          String.valueOf(wait.signal()),
          String.valueOf(wait.waitId()),
          Words.time(wait.since()),
          Words.time(wait.until()),
          wait.about() == null
              ? "(too large for a list; `waybill show` has it)"
              : Words.shortened(wait.about(), ABOUT_WIDTH));
    }
    table.print(terminal());
  }
}

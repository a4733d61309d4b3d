package io.waybill.cli;

import io.waybill.cli.output.ModelWords;
import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.ledger.reports.Groups.Group;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ops.access.Reach;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "groups",
    description = "Show the latest groups, with their progress, time left and cost.")
final class GroupsCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: every queue.")
  @Nullable String queue;

  @Option(names = "--limit", paramLabel = "N", description = "At most this many. Default: 100.")
  int limit = 100;

  @Mixin Cursor cursor = new Cursor();

  @Override
  public Integer call() {
    String known = queue == null ? null : operations().queue(queue).name();
    Page<Group> page = operations().groups().page(Reach.ALL, known, cursor.after, limit);
    print(page, () -> describe(page.items()));
    Cursor.noteNext(terminal(), page.next());
    return Exit.FINE;
  }

  private void describe(List<Group> groups) {
    if (groups.isEmpty()) {
      terminal().line("No groups. `waybill submit --group NAME` makes one.");
      return;
    }
    TextTable table = new TextTable().row("QUEUE", "GROUP", "DONE", "TIME LEFT", "COST", "JOBS");
    for (Group group : groups) {
      table.row(
          group.queue(),
          group.name(),
          group.percentDone() + "%",
          group.isFinished()
              ? "ended " + Words.time(group.endedAt())
              : Words.timeLeft(group.secondsLeft()),
          ModelWords.cost(group.cost(), group.costIsPartial()),
          Words.counts(group.jobs()) + (group.armed() ? "; then " + group.then() : ""));
    }
    table.print(terminal());
  }
}

package io.waybill.cli;

import io.waybill.cli.output.Words;
import io.waybill.ops.Control.Changed;
import io.waybill.runtime.text.BadInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    description = {
      "Cancel jobs that are not done, with their unfinished descendants.",
      "An attempt that is running goes on, but commits nothing."
    })
final class CancelCommand extends QueueSubcommand {
  @Parameters(index = "1..*", paramLabel = "ID", description = "The jobs to cancel.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Cancel that group's unfinished jobs.")
  @Nullable String group;

  @Option(names = "--all", description = "Cancel every unfinished job of the queue.")
  boolean all;

  @Override
  public Integer call() {
    if (ids.isEmpty() != (all || group != null)) {
      throw new BadInput("name the jobs to cancel, or give --group NAME or --all, but not both");
    }
    Changed cancelled =
        ids.isEmpty()
            ? operations().control().cancelUnfinished(operations().scope(queue, group), actor())
            : operations().control().cancel(queue, ids, actor());
    print(cancelled, () -> describe(cancelled));
    return Exit.FINE;
  }

  private void describe(Changed cancelled) {
    terminal().line("cancelled " + Words.jobs(cancelled.changed()));
    cancelled.unchanged().forEach((id, state) -> terminal().line(id + " was already " + state));
  }
}

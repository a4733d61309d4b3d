package io.waybill.cli;

import io.waybill.ops.Control;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pause",
    description = {
      "Have every worker stop starting a queue's jobs.",
      "Running jobs finish, and submits still work."
    })
final class PauseCommand extends QueueSubcommand {

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why, for `waybill status` to show.")
  @Nullable String reason;

  @Override
  public Integer call() {
    Control.QueuePaused paused = operations().control().pause(queue, reason, actor());
    print(
        paused,
        () ->
            terminal()
                .line(
                    queue
                        + (paused.changed()
                            ? " is paused; running jobs will finish"
                            : " was already paused, and keeps its first reason")));
    return Exit.FINE;
  }
}

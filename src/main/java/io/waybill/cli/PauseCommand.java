package io.waybill.cli;

import io.waybill.app.Client;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pause",
    description = {
      "Have every worker stop starting a queue's jobs.",
      "Running jobs finish, and submits still work."
    })
final class PauseCommand extends QueueCommand {
  /** The reply to a pause or a resume. */
  record Reply(String queue, boolean paused, boolean changed) {}

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why, for `waybill status` to show.")
  @Nullable String reason;

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      boolean changed = client.operations().control().pause(queue, reason, actor());
      print(
          new Reply(queue, true, changed),
          () ->
              terminal()
                  .line(
                      queue
                          + (changed
                              ? " is paused; running jobs will finish"
                              : " was already paused, and keeps its first reason")));
      return Exit.FINE;
    }
  }
}

package io.waybill.cli;

import io.waybill.app.Client;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "Let a paused queue's jobs start again.")
final class ResumeCommand extends QueueCommand {
  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      boolean changed = client.operations().control().resume(queue);
      print(
          new PauseCommand.Reply(queue, false, changed),
          () -> terminal().line(queue + (changed ? " is resumed" : " was not paused")));
      return Exit.FINE;
    }
  }
}

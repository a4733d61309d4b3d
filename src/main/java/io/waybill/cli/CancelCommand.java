package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.ops.Control.Changed;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    description = {
      "Cancel jobs that are not done.",
      "An attempt that is running goes on, but commits nothing."
    })
final class CancelCommand extends QueueCommand {
  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "ID",
      description = "The jobs to cancel.")
  List<String> ids = new ArrayList<>();

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      Changed cancelled = client.operations().control().cancel(queue, ids, actor());
      print(cancelled, () -> describe(cancelled));
      return Exit.FINE;
    }
  }

  private void describe(Changed cancelled) {
    terminal().line("cancelled " + Words.jobs(cancelled.changed()));
    cancelled.unchanged().forEach((id, state) -> terminal().line(id + " was already " + state));
  }
}

package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.cli.output.Words;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Control;
import io.waybill.ops.Control.Changed;
import io.waybill.ops.Operations;
import io.waybill.ops.causes.Deaths;
import io.waybill.ops.submit.Dispatched;
import io.waybill.runtime.text.BadInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = {
      "Run dead or cancelled jobs again.",
      "Each gets a fresh allowance of attempts, keeps its checkpoints, and loses its expiry."
    })
final class ReplayCommand extends QueueSubcommand {
  @Parameters(index = "1..*", paramLabel = "ID", description = "The jobs to replay.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--dead", description = "Replay every dead job of the queue.")
  boolean dead;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Replay that group's dead and cancelled jobs; with --dead, only the dead.")
  @Nullable String group;

  @Option(
      names = "--fresh",
      description = "Start from the top, with no checkpoints, signals or children.")
  boolean fresh;

  @Override
  public Integer call() {
    if ((dead || group != null) != ids.isEmpty()) {
      throw new BadInput("name the jobs to replay, or give --dead or --group NAME, but not both");
    }
    try (Client client = Client.withRelay(settings())) {
      Operations operations = client.operations();
      Changed replayed = replay(operations.control(), operations.scope(queue, group));
      Dispatched dispatched = Objects.requireNonNull(replayed.dispatched());
      print(replayed, () -> describe(replayed, dispatched));
      return exitFor(dispatched);
    }
  }

  private Changed replay(Control control, Scope scope) {
    if (!ids.isEmpty()) {
      return control.replay(queue, ids, fresh, actor());
    }
    return dead
        ? control.replayDead(scope, Deaths.ALL, fresh, actor())
        : control.replayGroup(scope, fresh, actor());
  }

  private void describe(Changed replayed, Dispatched dispatched) {
    String now = Words.counts(dispatched.tally().jobs());
    terminal()
        .line("replayed " + Words.jobs(replayed.changed()) + (now.isEmpty() ? "" : "; now " + now));
    replayed
        .unchanged()
        .forEach((id, state) -> terminal().line(id + " is " + state + ", and was left as it is"));
  }
}

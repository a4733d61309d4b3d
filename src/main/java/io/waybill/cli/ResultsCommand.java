package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.inspect.ResultLines;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "results",
    description = "Write an {\"id\", \"result\"} line per done job, in the order submitted.")
final class ResultsCommand extends QueueCommand {
  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Only that group's jobs, with their ids as they were submitted.")
  @Nullable String group;

  @Option(
      names = "--batch",
      description = "Write OpenAI's Batch output format, with a line for each dead job too.")
  boolean batch;

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      Scope scope = client.operations().scope(queue, group);
      long pruned = 0;
      for (Long next = 0L; next != null; ) {
        ResultLines page = client.operations().results(scope, batch, next);
        page.lines().forEach(terminal()::json);
        pruned += page.pruned();
        next = page.next();
      }
      if (pruned > 0) {
        terminal().note("left out " + Words.jobs(pruned) + " whose results were pruned");
      }
      return Exit.FINE;
    }
  }
}

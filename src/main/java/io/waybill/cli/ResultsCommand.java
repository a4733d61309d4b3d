package io.waybill.cli;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.app.Client;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Listings.Result;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "results",
    description = "Write an {\"id\", \"result\"} line per done job, in the order submitted.")
final class ResultsCommand extends QueueCommand {
  /** The result goes out as the text that was committed, so no number or escape is respelled. */
  record Line(String id, @JsonRawValue String result) {}

  @Option(
      names = "--batch",
      description = "Write OpenAI's Batch output format, with a line for each dead job too.")
  boolean batch;

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      long pruned =
          batch ? client.operations().models().batchOutput(queue, terminal()::json) : write(client);
      if (pruned > 0) {
        terminal().note("left out " + Words.jobs(pruned) + " whose results were pruned");
      }
      return Exit.FINE;
    }
  }

  /** Returns how many jobs were left out because they were pruned. */
  private long write(Client client) {
    long pruned = 0;
    for (Long next = 0L; next != null; ) {
      Page<Result> page = client.operations().results(queue, next);
      for (Result result : page.items()) {
        if (result.json() == null) {
          pruned++;
        } else {
          terminal().json(new Line(result.id(), result.json()));
        }
      }
      next = page.next();
    }
    return pruned;
  }
}

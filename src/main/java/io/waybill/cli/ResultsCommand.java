package io.waybill.cli;

import static io.waybill.job.JobState.CANCELLED;
import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.app.Client;
import io.waybill.ops.inspect.BatchOutput;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "results",
    description = "Write an {\"id\", \"result\"} line per done job, in the order submitted.")
final class ResultsCommand extends QueueCommand {
  /** The result goes out as the text that was committed, so no number or escape is respelled. */
  record Line(String id, @JsonRawValue @Nullable String result) {}

  @Option(
      names = "--batch",
      description = "Write OpenAI's Batch output format, with a line for each dead job too.")
  boolean batch;

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      long pruned =
          batch
              ? client
                  .operations()
                  .results(
                      queue,
                      List.of(DONE, DEAD, CANCELLED),
                      job -> terminal().json(BatchOutput.line(job)))
              : client
                  .operations()
                  .results(
                      queue,
                      List.of(DONE),
                      job -> terminal().json(new Line(job.id(), job.result())));
      if (pruned > 0) {
        terminal().note("left out " + Words.jobs(pruned) + " whose results were pruned");
      }
      return Exit.FINE;
    }
  }
}

package io.waybill.cli;

import io.waybill.cli.output.JobPrinter;
import io.waybill.ops.inspect.JobDetail;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one job, and each hand-off and attempt in its life.")
final class ShowCommand extends QueueSubcommand {
  @Parameters(index = "1", paramLabel = "ID", description = "The job's id.")
  String id = "";

  @Override
  public Integer call() {
    JobDetail job = operations().show(queue, id);
    print(job, () -> JobPrinter.print(job, terminal()));
    return Exit.FINE;
  }
}

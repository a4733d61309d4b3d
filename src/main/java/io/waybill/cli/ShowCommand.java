package io.waybill.cli;

import io.waybill.cli.output.JobPrinter;
import io.waybill.ops.access.Reach;
import io.waybill.ops.access.Right;
import io.waybill.ops.inspect.JobDetail;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one job, and each hand-off and attempt in its life.")
final class ShowCommand extends QueueSubcommand {
  @Parameters(index = "1", paramLabel = "ID", description = "The job's id.")
  String id = "";

  @Option(
      names = "--step",
      paramLabel = "NAME",
      description = "Print one step's request and output as JSON. NAME can also be its callId.")
  @Nullable String step;

  @Override
  public Integer call() {
    if (step != null) {
      terminal().json(operations().jobs().step(queue, id, step, Reach.ALL));
      return Exit.FINE;
    }
    // A host's shell lets anyone run this, and guards only --step and `signals`.
    Reach reach = main().hosted ? new Reach(any -> true, null, Right.READ::equals) : Reach.ALL;
    JobDetail job = operations().jobs().show(queue, id, reach, /* content= */ true);
    print(job, () -> JobPrinter.print(job, terminal()));
    return Exit.FINE;
  }
}

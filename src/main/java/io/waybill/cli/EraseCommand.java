package io.waybill.cli;

import io.waybill.cli.output.Words;
import io.waybill.ops.Erasure;
import io.waybill.runtime.text.BadInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = {
      "Cancel jobs that are not done, and delete all of their content and their descendants'.",
      "Ids and costs stay. It cannot be undone."
    })
final class EraseCommand extends Subcommand {
  @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "The queue's name.")
  @Nullable String queue;

  @Parameters(index = "1..*", paramLabel = "ID", description = "The jobs to erase.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--group", paramLabel = "NAME", description = "Erase that group's jobs.")
  @Nullable String group;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Erase that tenant's jobs, in every queue.")
  @Nullable String tenant;

  @Override
  public Integer call() {
    Erasure.Erased erased = erase();
    print(erased, () -> terminal().line("erased " + Words.jobs(erased.erased())));
    return Exit.FINE;
  }

  private Erasure.Erased erase() {
    if (tenant != null && queue == null && group == null) {
      return operations().erasure().tenant(tenant, actor(), this::showProgress);
    } else if (tenant == null && queue != null && group != null && ids.isEmpty()) {
      return operations().erasure().group(queue, group, actor(), this::showProgress);
    } else if (tenant == null && queue != null && group == null && !ids.isEmpty()) {
      return operations().erasure().jobs(queue, ids, actor(), this::showProgress);
    }
    throw new BadInput(
        "give QUEUE ID..., or QUEUE --group NAME, or --tenant NAME alone, which covers every queue");
  }
}

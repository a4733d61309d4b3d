package io.waybill.cli;

import io.waybill.cli.output.Words;
import io.waybill.ops.QueueDeletion;
import io.waybill.runtime.text.BadInput;
import picocli.CommandLine.Command;

@Command(
    name = "queue",
    description = "Delete a queue.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = QueueCommand.Delete.class)
final class QueueCommand extends Subcommand {
  @Override
  public Integer call() {
    throw new BadInput("say delete; see `waybill queue --help`");
  }

  @Command(
      name = "delete",
      description = {
        "Remove a queue from the broker, and from the ledger with all of its jobs and calls.",
        "It refuses while the queue has workers or unfinished jobs. It cannot be undone."
      })
  static final class Delete extends QueueSubcommand {
    @Override
    public Integer call() {

      QueueDeletion.Deleted deleted =
          operations().queueDeletion().delete(queue, settings()::amqpUrl, this::showProgress);
      String left = deleted.fromBroker() ? "" : "; it has declare=false, so the broker keeps it";
      print(
          deleted,
          () -> terminal().line("deleted " + queue + " with " + Words.jobs(deleted.jobs()) + left));
      return Exit.FINE;
    }
  }
}

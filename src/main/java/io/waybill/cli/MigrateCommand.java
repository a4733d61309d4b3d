package io.waybill.cli;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.runtime.ServerFailure;
import picocli.CommandLine.Command;

@Command(name = "migrate", description = "Create or upgrade the ledger. A worker does so too.")
final class MigrateCommand extends Subcommand {
  private static final long RETRY_MILLIS = 500;

  record Reply(int from, int to) {}

  @Override
  public Integer call() throws InterruptedException {
    try (Ledger ledger = settings().ledger()) {
      int found = migrate(new Schema(ledger));
      int now = Math.max(found, Schema.VERSION);
      String done =
          found == 0
              ? "created the ledger, at version "
              : found < Schema.VERSION
                  ? "upgraded the ledger to version "
                  : "the ledger is already at version ";
      print(new Reply(found, now), () -> terminal().line(done + now));
      return Exit.FINE;
    }
  }

  private int migrate(Schema schema) throws InterruptedException {
    String said = "";
    while (true) {
      try {
        return schema.migrate();
      } catch (ServerFailure e) {
        if (!Schema.waitsForWorkers(e)) {
          throw e;
        } else if (!said.equals(e.getMessage())) {
          said = String.valueOf(e.getMessage());
          terminal().note(said);
        }
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }
}

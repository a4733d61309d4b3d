package io.waybill.cli;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import picocli.CommandLine.Command;

@Command(name = "migrate", description = "Create or upgrade the ledger. A worker does so too.")
final class MigrateCommand extends Subcommand {
  record Reply(int from, int to) {}

  @Override
  public Integer call() {
    try (Ledger ledger = settings().ledger()) {
      int found = new Schema(ledger).migrateWhenAlone(terminal()::note, () -> {});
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
}

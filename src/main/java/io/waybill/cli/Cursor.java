package io.waybill.cli;

import io.waybill.cli.output.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a listing starts, and how its reader learns where to go on. */
final class Cursor {
  @Option(names = "--after", paramLabel = "CURSOR", description = "Go on where a --limit stopped.")
  long after;

  static void noteNext(Terminal terminal, @Nullable Long next) {
    if (next != null) {
      terminal.note("there are more; go on with --after " + next);
    }
  }
}

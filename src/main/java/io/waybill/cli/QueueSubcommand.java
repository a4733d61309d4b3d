package io.waybill.cli;

import picocli.CommandLine.Parameters;

/** A command whose first argument is a queue. */
abstract class QueueSubcommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue's name.")
  String queue = "";
}

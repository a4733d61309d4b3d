package io.waybill.cli;

import io.waybill.cli.output.Words;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "prune",
    description = {
      "Delete the payloads, results and timelines of old done and cancelled jobs.",
      "Their ids stay, so a late duplicate is still known. A pruned job cannot be replayed."
    })
final class PruneCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: every queue.")
  @Nullable String queue;

  @Option(
      names = "--older-than",
      paramLabel = "D",
      required = true,
      description = "How long ago they finished, such as 30d.")
  String olderThan = "";

  @Option(names = "--dead", description = "Prune dead jobs too.")
  boolean dead;

  @Override
  public Integer call() {
    Duration age = Durations.parse("--older-than", olderThan);
    long pruned = operations().control().prune(queue, age, dead, this::showProgress);
    print(Map.of("pruned", pruned), () -> terminal().line("pruned " + Words.jobs(pruned)));
    return Exit.FINE;
  }
}

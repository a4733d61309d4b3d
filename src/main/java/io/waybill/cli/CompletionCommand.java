package io.waybill.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = {
      "Print a completion script for bash or zsh.",
      "To use it: source <(waybill completion)"
    })
final class CompletionCommand extends Subcommand {
  /** The script, for {@code --json}. */
  record Reply(String script) {}

  @Override
  public Integer call() {
    String script = AutoComplete.bash("waybill", main().parser());
    print(new Reply(script), () -> script.lines().forEach(terminal()::line));
    return Exit.FINE;
  }
}

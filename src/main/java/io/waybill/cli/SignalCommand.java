package io.waybill.cli;

import io.waybill.ops.Signalled;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.Utf8;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "signal",
    description = {
      "Send a job a signal, which waybill-await: or a function waits for.",
      "One that comes early is kept, and the same one again changes nothing."
    })
final class SignalCommand extends QueueSubcommand {
  @Parameters(index = "1", paramLabel = "ID", description = "The job's id.")
  String id = "";

  @Parameters(index = "2", paramLabel = "NAME", description = "The signal's name.")
  String name = "";

  @Parameters(
      index = "3",
      arity = "0..1",
      paramLabel = "JSON",
      description = "Its value. Default: true.")
  String value = "";

  @Option(
      names = "--wait-id",
      paramLabel = "WAIT",
      description = "Only if the job is still at that wait, which `signals` and `show` give.")
  @Nullable String waitId;

  @Override
  public Integer call() {
    Signalled sent =
        operations()
            .control()
            .signal(Reach.ALL, queue, id, name, Utf8.bytes(value), waitId, actor());
    print(sent, () -> terminal().line(sent.message()));
    return Exit.FINE;
  }
}

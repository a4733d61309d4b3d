package io.waybill.cli;

import io.waybill.ops.Control;
import io.waybill.runtime.text.BadInput;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "resume",
    description = "Let a paused queue's jobs start again, or a paused model be called again.")
final class ResumeCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "The queue's name.")
  @Nullable String queue;

  @Option(
      names = {"--model", "--service"},
      paramLabel = "NAME",
      description = "A model's NAME, or a service's origin, in place of a queue.")
  @Nullable String model;

  @Override
  public Integer call() {
    if ((queue == null) == (model == null)) {
      throw new BadInput("name a queue, or give --model NAME, but not both");
    }
    Control control = operations().control();
    if (queue != null) {
      Control.QueuePaused resumed = control.resume(queue, null);
      say(resumed, queue, resumed.changed());
    } else if (model != null) {
      Control.ModelResumed resumed = control.resumeModel(model, any -> true);
      say(resumed, model, resumed.changed());
    }
    return Exit.FINE;
  }

  private void say(Object reply, String name, boolean changed) {
    print(reply, () -> terminal().line(name + (changed ? " is resumed" : " was not paused")));
  }
}

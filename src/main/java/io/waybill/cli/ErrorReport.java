package io.waybill.cli;

import io.waybill.cli.output.Terminal;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;

/** Turns whatever ended a command into one line and an exit code. */
final class ErrorReport {
  private ErrorReport() {}

  static int report(Throwable failure, Terminal terminal) {
    for (Throwable cause : Texts.causes(failure)) {
      if (cause instanceof Terminal.OutputFailure) {
        // A reader such as `head` has seen enough, and wants no complaint.
        if (!Texts.rootMessage(cause).contains("Broken pipe")) {
          terminal.err().println("waybill: cannot write the output: " + Texts.rootMessage(cause));
        }
        return Exit.FAILED;
      } else if (cause instanceof InterruptedException) {
        terminal.note("interrupted; jobs that were stored stay stored");
        return Exit.FAILED;
      } else if (cause instanceof BadInput || cause instanceof ServerFailure) {
        terminal.note(String.valueOf(cause.getMessage()));
        return cause instanceof BadInput ? Exit.BAD_INPUT : Exit.FAILED;
      }
    }
    terminal.note("this is a bug in Waybill: " + Texts.rootMessage(failure));
    failure.printStackTrace(terminal.err());
    return Exit.FAILED;
  }
}

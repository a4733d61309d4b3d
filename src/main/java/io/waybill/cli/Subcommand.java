package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.app.Settings;
import io.waybill.cli.output.Terminal;
import io.waybill.cli.output.Words;
import io.waybill.ops.Operations;
import io.waybill.ops.submit.Dispatched;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command shares: the settings, the ledger, the streams, and {@code --json}. */
abstract class Subcommand implements Callable<Integer>, AutoCloseable {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  CommandSpec spec;

  private @Nullable Client client;

  final Main main() {
    return (Main) spec.root().userObject();
  }

  final Settings settings() {
    return main().settings();
  }

  /** Connects at first use, so that a mistake in the options is refused with no database. */
  final Operations operations() {
    if (client == null) {
      client = Client.ofLedger(settings());
    }
    return client.operations();
  }

  final Terminal terminal() {
    return main().terminal;
  }

  final boolean json() {
    return main().json;
  }

  /** The name for a job's timeline. */
  static String actor() {
    return "cli:" + System.getProperty("user.name");
  }

  /** For a command that runs a worker, whose own log would only repeat what the command says. */
  static void quietenWorkerLog() {
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.waybill", "error");
  }

  /** Prints {@code reply} as JSON, or else runs {@code forPeople}. */
  final void print(Object reply, Runnable forPeople) {
    if (json()) {
      terminal().json(reply);
    } else {
      forPeople.run();
    }
  }

  final void showProgress(String step, long jobs) {
    terminal().progress(Words.jobs(jobs) + " " + step);
  }

  /** Says so if stored jobs have not reached the broker, and gives the exit code. */
  final int exitFor(Dispatched dispatched) {
    long notQueued = dispatched.tally().notQueued();
    if (notQueued == 0) {
      return Exit.FINE;
    }
    terminal()
        .note(
            Words.jobs(notQueued)
                + " stored but not yet queued: "
                + dispatched.trouble()
                + ". Nothing is lost: any worker dispatches stored jobs when it can");
    return Exit.NOT_QUEUED;
  }

  @Override
  public final void close() {
    if (client != null) {
      client.close();
    }
  }
}

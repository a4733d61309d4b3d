package io.waybill.cli;

import io.waybill.app.Application;
import io.waybill.app.Settings;
import io.waybill.cli.demo.Demo;
import io.waybill.cli.demo.DemoPrinter;
import io.waybill.cli.local.Home;
import io.waybill.cli.local.PrivateServers;
import io.waybill.job.payload.Format;
import io.waybill.job.submit.Input;
import io.waybill.ops.Operations;
import io.waybill.ops.submit.JobFiles;
import io.waybill.ops.submit.JobMaker;
import io.waybill.runtime.text.BadInput;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "demo",
    description = {
      "Summarise text files, one job each, on a private RabbitMQ and PostgreSQL.",
      "It never touches the servers in your settings."
    })
final class DemoCommand extends Subcommand {

  @Parameters(
      paramLabel = "FILE",
      description =
          "UTF-8 text. Default: Waybill's own docs, then a job with children, a duplicate and a bad job.")
  List<String> files = new ArrayList<>();

  @Option(names = "--keep", description = "Leave the servers running, to try other commands on.")
  boolean keep;

  @Option(names = "--console", description = "Then serve the web console, until Ctrl-C.")
  boolean console;

  @Override
  public Integer call() throws Exception {
    Home home = Home.find();
    List<Input> documents = read(files.isEmpty() ? home.documents() : files);
    quietenWorkerLog();
    AtomicBoolean stopped = new AtomicBoolean();
    Thread demo = Thread.currentThread();
    StopSignals.onStop(
        () -> {
          if (!stopped.getAndSet(true)) {
            demo.interrupt();
          }
        });
    try (PrivateServers servers = PrivateServers.temporary(home)) {
      terminal().note("starting a private RabbitMQ and PostgreSQL");
      Demo.Report report;
      // Not the user's own port, which a real worker may have.
      Map<String, String> http =
          Map.of("waybill.http.port", console ? "0" : "off", "waybill.http.host", "127.0.0.1");
      try (Application worker = Demo.worker(Settings.of(servers.start()).with(http))) {
        report = new Demo(worker, actor()).run(documents, files.isEmpty());
        print(report, () -> new DemoPrinter(terminal(), home).print(report));
        if (console) {
          serveConsole(worker);
        }
      }
      advise(servers, home);
      return report.documents().stream().allMatch(job -> job.error() == null)
          ? Exit.FINE
          : Exit.FAILED;
    } catch (Exception e) {
      if (stopped.get()) {
        return Exit.INTERRUPTED;
      }
      throw e;
    }
  }

  /** Before any server starts, so that a mistyped name is refused at once. */
  private List<Input> read(List<String> names) {
    if (names.isEmpty()) {
      throw new BadInput(
          "Waybill's docs are not installed here; name some text files to summarise");
    }
    List<Input> documents = new ArrayList<>();
    try (JobFiles jobs =
        new JobFiles(names, terminal().in(), true, new JobMaker(Format.JSON, null, null, null))) {
      jobs.forEachRemaining(documents::add);
    }
    return documents;
  }

  private void serveConsole(Application worker) {
    String link =
        ConsoleCommand.Link.to(worker.url().orElseThrow(), Operations.of(worker.node())).url();
    terminal().note("open the console, and press Ctrl-C when you have seen enough: " + link);
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException ctrlC) {
      terminal().note("stopping");
    }
  }

  private void advise(PrivateServers servers, Home home) {
    terminal().flush();
    PrintStream err = terminal().err();
    err.println();
    if (keep) {
      servers.keep();
      err.println("The servers are still running. To use them, and then to remove them:");
      err.println("  eval \"$(" + servers.command("env") + ")\"");
      err.println("  " + home.command("waybill") + " list " + Demo.QUEUE);
      err.println("  " + servers.command("down"));
    } else {
      err.println("To try such commands yourself, add --keep, which leaves the servers running.");
    }
  }
}

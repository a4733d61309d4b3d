package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.Application;
import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.http.Listener;
import io.waybill.runtime.Halt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = {
      "Run a worker for your routes.",
      "It creates or upgrades the ledger, and waits for a server that is down. After SIGTERM or"
          + " Ctrl-C, it waits for running jobs; a second one, or waybill.grace, hands them back."
    })
final class RunCommand extends Subcommand {
  private static final byte[] NO_MEMORY =
      "waybill: the worker ran out of memory; give it a larger heap with -Xmx\n".getBytes(UTF_8);

  @Mixin RouteFlags code = new RouteFlags();

  @Option(
      names = "--class",
      paramLabel = "NAME",
      split = ",",
      description = "A Java RouteBuilder to run. Default: WAYBILL_CLASSES.")
  List<String> classes = new ArrayList<>();

  @Override
  public Integer call() throws ReflectiveOperationException {
    Stop stop = new Stop();
    StopSignals.onStop(stop::ask);
    Thread.setDefaultUncaughtExceptionHandler(RunCommand::died);
    Logger log = LoggerFactory.getLogger(Application.class);
    try (Application application = start(settings())) {
      application.onHalt(RunCommand::exitAtOnce);
      stop.whenHurried(() -> application.limitStop(Duration.ZERO));
      log.info("worker {} started", application.node().name());
      application.url().ifPresent(url -> log.info("serving the API and the console at {}", url));
      stop.await();
      log.info(
          "stopping: no new jobs start, and the running ones may finish; a second Ctrl-C or SIGTERM hands them back");
    }
    log.info("stopped");
    return Exit.FINE;
  }

  private static void died(Thread thread, Throwable thrown) {
    if (thrown instanceof OutOfMemoryError) {
      // Also before the worker has started, and when there is no room to make a line of the log.
      System.err.write(NO_MEMORY, 0, NO_MEMORY.length);
      exitAtOnce();
    }
    Halt.ifOutOfMemory(thrown);
    LoggerFactory.getLogger(Application.class).error("thread {} died", thread.getName(), thrown);
  }

  /** Runs no shutdown hook, which a full heap could hang. The claims lapse. */
  private static void exitAtOnce() {
    Runtime.getRuntime().halt(Exit.FAILED);
  }

  private Application start(Settings settings) {
    List<String> names =
        classes.isEmpty()
            ? settings.get("waybill.classes").map(all -> List.of(all.split(","))).orElse(List.of())
            : classes;
    // With Java routes, a folder is read only if it was asked for.
    // A worker with a port needs no route, since functions can connect to it.
    boolean serves = Listener.from(settings::get).isPresent();
    boolean usual = names.isEmpty() && (!serves || Files.exists(RouteFlags.USUAL_FOLDER));
    Path folder = code.named(settings).orElse(usual ? RouteFlags.USUAL_FOLDER : null);
    return code.start(settings, folder, names, !serves || code.named(settings).isPresent());
  }
}

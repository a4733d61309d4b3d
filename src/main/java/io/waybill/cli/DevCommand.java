package io.waybill.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.waybill.app.Application;
import io.waybill.app.RouteFolder;
import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.cli.local.Home;
import io.waybill.cli.local.PrivateServers;
import io.waybill.cli.local.RunningDev;
import io.waybill.cli.local.StateFolder;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Access;
import io.waybill.ops.access.Right;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "dev",
    description = {
      "Run a private RabbitMQ and PostgreSQL, a worker and the console, to develop against.",
      "Your other commands and Python programs on this machine find it by themselves. It starts the"
          + " worker again when a route changes, and keeps its jobs for the next time."
    })
final class DevCommand extends Subcommand {
  private static final Duration LOOK = Duration.ofMillis(300);
  private static final String TOKEN = "dev";

  @Mixin RouteFlags code = new RouteFlags();

  private final Stop stop = new Stop();
  private volatile @Nullable Application worker;

  @Override
  public Integer call() throws Exception {
    Settings own = main().ownSettings();
    Path folder = StateFolder.resolve("dev");
    Files.createDirectories(folder.getParent());
    StopSignals.onStop(stop::ask);
    stop.whenHurried(
        () -> Optional.ofNullable(worker).ifPresent(now -> now.limitStop(Duration.ZERO)));
    try (FileChannel lock = FileChannel.open(StateFolder.resolve("dev.lock"), CREATE, WRITE)) {
      if (lock.tryLock() == null) {
        throw new BadInput("`waybill dev` is running already; stop that one first");
      } else if (own.namesServers()) {
        terminal().note("your other commands will use the servers in your settings, and not these");
      }
      terminal().note("starting a private RabbitMQ and PostgreSQL");
      try (PrivateServers servers = PrivateServers.lasting(Home.find(), folder)) {
        Map<String, String> fixed = new HashMap<>(servers.start());
        fixed.put("waybill.http.host", "127.0.0.1");
        fixed.put("waybill.http.port", port(own));
        fixed.put("waybill.keepSteps", own.get("waybill.keepSteps").orElse("true"));
        terminal()
            .note("to delete all jobs, stop `waybill dev` and run: " + servers.command("down"));
        serve(own.with(fixed));
      }
    } catch (CancellationException stoppedEarly) {
      return Exit.INTERRUPTED;
    }
    return Exit.FINE;
  }

  private void serve(Settings settings) throws IOException {
    try (Ledger ledger = settings.ledger()) {
      var unused = new Schema(ledger).migrateWhenAlone(terminal()::note, stop::check);
      Access access = new Access(ledger);
      try {
        develop(settings, access);
      } finally {
        RunningDev.withdraw();
        // An open tab would send its secret to whoever has the port next.
        revoke(access, "console:" + System.getProperty("user.name"));
      }
    }
  }

  private void develop(Settings settings, Access access) throws IOException {
    Path routes = code.named(settings).orElse(RouteFlags.USUAL_FOLDER);
    for (boolean first = true; !stop.isAsked(); first = false) {
      String seen = RouteFolder.fingerprint(routes);
      try (Application started = start(settings, routes)) {
        worker = started;
        started.onHalt(stop::ask);
        if (first) {
          announce(started, settings, access);
        }
        while (!stop.isAsked() && seen.equals(RouteFolder.fingerprint(routes))) {
          Blocking.sleep(LOOK);
        }
        terminal().note(stop.isAsked() ? "stopping" : "the routes have changed");
      }
    }
  }

  /** A mistake in a route stops neither the console nor the functions that connect. */
  private Application start(Settings settings, Path routes) {
    try {
      return code.start(settings, Files.exists(routes) ? routes : null, List.of(), false);
    } catch (RuntimeException e) {
      var unused = ErrorReport.report(e, terminal());
      terminal().note("no route runs until you have mended that");
      return code.start(settings, null, List.of(), false);
    }
  }

  private void announce(Application started, Settings settings, Access access) throws IOException {
    revoke(access, TOKEN);
    List<String> all = List.of("*");
    String token = access.create(TOKEN, all, List.of(Right.values()), all, null, actor()).token();
    String url = started.url().orElseThrow();
    new RunningDev(ProcessHandle.current().pid(), url, token, settings.amqpUrl(), settings.dbUrl())
        .announce();
    String link = ConsoleCommand.Link.to(url, Operations.of(started.node())).url();
    terminal().note("ready; the console is at " + link);
  }

  private static void revoke(Access access, String name) {
    if (access.list().stream().anyMatch(token -> token.name().equals(name))) {
      var unused = access.revoke(name, /* cancelJobs= */ false, actor());
    }
  }

  /** Chosen once, so that it outlasts the worker's restarts. */
  private static String port(Settings settings) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return settings
          .get("waybill.http.port")
          .filter(port -> !port.strip().matches("off|0"))
          .orElse(Integer.toString(free.getLocalPort()));
    }
  }
}

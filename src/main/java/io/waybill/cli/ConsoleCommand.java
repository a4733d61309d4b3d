package io.waybill.cli;

import io.waybill.app.ConsoleServer;
import io.waybill.app.Settings;
import io.waybill.cli.local.RunningDev;
import io.waybill.http.Listener;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Access;
import io.waybill.runtime.text.BadInput;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "console",
    description = {
      "Print a link that signs you in to the web console.",
      "It leads to the worker at WAYBILL_HTTP_PORT. With no port set, this command serves the"
          + " console itself until Ctrl-C."
    })
final class ConsoleCommand extends Subcommand {
  /** The secret is in the URL's fragment, which a browser sends to no server. */
  record Link(String url, @Nullable Instant expiresAt) {
    static Link to(String server, Operations operations) {
      Access.Issued link = operations.access().link(System.getProperty("user.name"), actor());
      return new Link(server + "/#/sign-in/" + link.token(), link.grant().expiresAt());
    }
  }

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The worker's address as your browser sees it, such as a proxy's.")
  @Nullable String url;

  @Override
  public Integer call() throws ReflectiveOperationException, InterruptedException {
    if (url != null && !url.matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?")) {
      throw new BadInput("--url must be an address such as https://jobs.example.org");
    }
    Settings settings = settings();
    Optional<String> worker =
        Optional.ofNullable(url)
            .map(given -> given.replaceFirst("/+$", ""))
            .or(() -> main().dev(main().ownSettings()).map(RunningDev::url))
            .or(() -> Listener.from(settings::get).filter(at -> at.port() != 0).map(Listener::url));
    Operations operations = operations();
    if (worker.isPresent()) {
      show(Link.to(worker.get(), operations), "");
      return Exit.FINE;
    }
    CountDownLatch stop = new CountDownLatch(1);
    StopSignals.onStop(stop::countDown);
    try (ConsoleServer server = new ConsoleServer(settings)) {
      show(Link.to(server.url(), operations), "; serving it until Ctrl-C");
      stop.await();
    }
    return Exit.FINE;
  }

  private void show(Link link, String more) {
    print(link, () -> terminal().line(link.url()));
    terminal()
        .note("the link works once, within " + Access.LINK_LIFE.toMinutes() + " minutes" + more);
  }
}

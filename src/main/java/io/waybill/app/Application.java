package io.waybill.app;

import io.waybill.http.HttpFront;
import io.waybill.http.Listener;
import io.waybill.runtime.text.TextFiles;
import io.waybill.trace.Export;
import io.waybill.worker.Node;
import io.waybill.worker.WaybillComponent;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.main.DefaultRoutesCollector;
import org.apache.camel.main.Main;
import org.apache.camel.main.SimpleMainShutdownStrategy;
import org.apache.camel.spi.Resource;
import org.jspecify.annotations.Nullable;

/** Camel Main with Waybill in it: a worker for the user's routes. */
public final class Application implements AutoCloseable {
  private final Main main;
  private final WaybillComponent component;

  /** Not loaded unless a port is set, so that a host can do without the HTTP libraries. */
  private @Nullable HttpFront front;

  private Application(Main main, WaybillComponent component) {
    this.main = main;
    this.component = component;
  }

  /**
   * Starts the routes. A mistake in a route, a setting or a password fails here; for a server that
   * is away, the worker waits in the background.
   *
   * @param loader finds the user's own beans and jars
   */
  public static Application start(
      Settings settings, ClassLoader loader, List<Resource> yaml, List<RoutesBuilder> java) {
    Main main =
        new Main() {
          @Override
          protected CamelContext createCamelContext() {
            CamelContext context = super.createCamelContext();
            context.setApplicationContextClassLoader(loader);
            context.getCamelContextExtension().addLogListener(new JobLogs());
            TextFiles.useForRoutes(context);
            Export.offerTo(context.getRegistry());
            return context;
          }
        };
    WaybillComponent component = component(settings.checked());
    main.bind("waybill", component);
    main.setShutdownStrategy(new SimpleMainShutdownStrategy());
    main.setDefaultPropertyPlaceholderLocation("false");
    main.setInitialProperties(settings.properties());
    // For the routes that are not Waybill's. Its own jobs have ended by then.
    Duration grace = settings.grace().orElse(Duration.ofSeconds(30));
    main.configure()
        .withName("waybill")
        .withShutdownTimeout((int) Math.max(1, grace.toSeconds()))
        .withShutdownLogInflightExchangesOnTimeout(false);
    main.setRoutesCollector(
        new DefaultRoutesCollector() {
          @Override
          public Collection<Resource> findRouteResourcesFromDirectory(
              CamelContext context, String exclude, String include) {
            return yaml;
          }
        });
    java.forEach(main.configure()::addRoutesBuilder);
    Listener listener = Listener.from(settings::get).orElse(null);
    Application application = new Application(main, component);
    try {
      application.start(listener);
    } catch (RuntimeException | Error e) {
      // A missing class is an Error, and Karaf's next try would find the port still taken.
      application.close();
      throw e;
    }
    return application;
  }

  static WaybillComponent component(Settings settings) {
    WaybillComponent component = new WaybillComponent();
    settings.get("waybill.amqp.url").ifPresent(component::setAmqpUrl);
    settings.get("waybill.db.url").ifPresent(component::setDbUrl);
    return component;
  }

  public CamelContext context() {
    return main.getCamelContext();
  }

  public Node node() {
    return Node.of(context());
  }

  /** Where the API and the console are served, if they are. */
  public Optional<String> url() {
    return front == null ? Optional.empty() : Optional.of(front.url());
  }

  /** HTTP comes first, so that a port in use fails the start before any job has run. */
  private void start(@Nullable Listener listener) {
    if (listener != null) {
      main.init();
      front = new HttpFront(context(), listener);
    }
    main.start();
    if (front != null) {
      front.started();
      front.takeFunctions();
    }
  }

  /** Runs {@code action} if the worker halts. Routes that only publish have no worker. */
  public void onHalt(Runnable action) {
    if (component.getDbUrl() != null || component.getDataSource() != null) {
      node().ledger().halt().then(action);
    }
  }

  /** Replaces {@code waybill.grace}, also for a stop that has begun. Safe on any thread. */
  public void limitStop(Duration grace) {
    component.limitStop(grace);
  }

  /** No new claims; running jobs finish and are settled, unless {@code waybill.grace} runs out. */
  @Override
  public void close() {
    if (front != null) {
      front.stopping();
    }
    if (!component.drain()) {
      // A step that ignores its interrupt is not waited for a second time.
      context().getShutdownStrategy().setTimeout(1);
    }
    main.stop();
    if (front != null) {
      front.close();
    }
  }
}

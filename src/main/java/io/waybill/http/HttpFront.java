package io.waybill.http;

import io.vertx.core.Handler;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.waybill.function.remote.RemoteFunctions;
import io.waybill.ops.Operations;
import io.waybill.ops.health.Readiness;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.worker.Node;
import io.waybill.worker.RemoteRoutes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.camel.CamelContext;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServer;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServerConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The API, the console, health and metrics, on Camel's platform-http server. They are handlers on
 * its router and not Camel routes: a route holds a thread until it replies, and has read the whole
 * body before it can refuse it.
 */
public final class HttpFront implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpFront.class);

  private final Operations operations;
  private final Readiness readiness;
  private final ApiHandler api;
  private final Listener listener;
  private final VertxPlatformHttpServer server;

  /** Begun on a port picked at random. An open tab would send them to whoever has it next. */
  private final Queue<String> passingSessions = new ConcurrentLinkedQueue<>();

  private final CamelContext context;
  private boolean takesFunctions;
  private @Nullable RemoteFunctions functions;

  /** Listens at once. Call {@link #started} once it has started. */
  public HttpFront(CamelContext context, Listener wanted) {
    this.context = context;
    checkFree(wanted);
    Node node = Node.of(context);
    operations = new Operations(node.ledger().front(), node::relay, node.tracing());
    readiness = new Readiness(context);
    api =
        new ApiHandler(
            operations,
            readiness,
            wanted.port() == 0 ? passingSessions::add : session -> {},
            this::functions);
    Metrics metrics = new Metrics(operations, readiness);
    node.observe(metrics.work());

    List<Handler<RoutingContext>> handlers =
        List.of(new OriginGuard(wanted.names()), api, new PublicPages(readiness, metrics));
    // Last, since it knows no path until it has the handlers.
    server = listen(context, wanted);
    listener = new Listener(wanted.host(), server.getPort(), wanted.names());
    Router router =
        VertxPlatformHttpRouter.lookup(
            context, VertxPlatformHttpRouter.getRouterNameFromPort(wanted.port()));
    handlers.forEach(handler -> router.route().handler(handler));
    // Only the outermost router hears of a path that is unknown, or that cannot be decoded.
    Router outermost = (Router) server.getServer().requestHandler();
    outermost.errorHandler(
        400, request -> refuse(request, 400, "the URL or its Host is malformed"));
    outermost.errorHandler(404, request -> refuse(request, 404, "there is nothing at this path"));
  }

  /** The address for a browser on this machine. */
  public String url() {
    return listener.url();
  }

  public void started() {
    readiness.start();
  }

  /** From now on, remote functions may connect. */
  public synchronized void takeFunctions() {
    takesFunctions = true;
  }

  /** Made for the first that comes. */
  private synchronized RemoteFunctions functions() {
    if (functions == null && takesFunctions) {
      functions = RemoteRoutes.install(context);
    }
    if (functions == null || !functions.hasRoom()) {
      throw new Problem(503, "this server takes no function now");
    }
    return functions;
  }

  /** Answers those who wait for a job, so that they can ask another worker. */
  public void stopping() {
    readiness.stopping();
    synchronized (this) {
      takesFunctions = false;
      Optional.ofNullable(functions).ifPresent(RemoteFunctions::stopping);
    }
    operations.poller().dismiss();
    try {
      for (String session; (session = passingSessions.poll()) != null; ) {
        operations.access().signOut(session);
      }
    } catch (ServerFailure e) {
      passingSessions.clear();
      LOG.warn(
          "Console sessions are left to expire; `waybill token revoke` ends them: {}",
          e.getMessage());
    }
  }

  @Override
  public void close() {
    stopping();
    Optional.ofNullable(functions).ifPresent(RemoteFunctions::close);
    readiness.close();
    api.close();
    // A context that failed to start does not stop its services.
    server.stop();
  }

  private static void refuse(RoutingContext request, int status, String why) {
    new Problem(status, why).reply().send(request);
  }

  /** Camel's server only logs a port that it cannot have, and goes on without one. */
  private static void checkFree(Listener wanted) {
    try {
      new ServerSocket(wanted.port(), 1, InetAddress.getByName(wanted.host())).close();
    } catch (IOException e) {
      throw new BadInput(
          "cannot listen on "
              + wanted.host()
              + ":"
              + wanted.port()
              + ": "
              + Texts.rootMessage(e)
              + "; mend WAYBILL_HTTP_PORT or WAYBILL_HTTP_HOST");
    }
  }

  private static VertxPlatformHttpServer listen(CamelContext context, Listener wanted) {
    context
        .getRegistry()
        .bind(
            "waybill-vertx",
            new VertxOptions()
                .setEventLoopPoolSize(2)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    var configuration = new VertxPlatformHttpServerConfiguration();
    configuration.setBindHost(wanted.host());
    configuration.setBindPort(wanted.port());
    var server = new VertxPlatformHttpServer(configuration);
    try {
      context.addService(server, /* stopOnShutdown= */ true, /* forceStart= */ true);
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
    server.start();
    return server;
  }
}

package io.waybill.bench;

import io.waybill.app.Application;
import io.waybill.app.Settings;
import io.waybill.http.HttpFront;
import io.waybill.http.Listener;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Patience;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/** Waybill through its ordinary path, with every guarantee and receipt. */
final class WaybillWorker implements Contestant {
  static final String DEFAULTS = "";

  /** Has each job commit a row of the user's with its result. */
  static final String ON_COMMIT = "onCommit=direct:note";

  private static final String ROUTE = "bench";

  /** The HTTP server's address, and a token with every right. */
  record Front(String url, String token) {}

  final Settings settings;
  final Application application;
  private final Site site;
  private final boolean writesNotes;
  private Sender sender = (from, jobs) -> {};
  private @Nullable HttpFront server;
  private @Nullable Front front;
  private long seqBefore;
  private long doneBefore;

  WaybillWorker(Site site, String dbUrl, String options, Runnable step) {
    this(site, dbUrl, options, (routes, route) -> route.process(work(step)));
  }

  /** {@code steps} adds those of the queue's route, and any other routes that they need. */
  WaybillWorker(
      Site site, String dbUrl, String options, BiConsumer<RouteBuilder, RouteDefinition> steps) {
    this.site = site;
    writesNotes = options.contains(ON_COMMIT);
    settings =
        Settings.load(null).with(Map.of("waybill.amqp.url", site.amqpUrl, "waybill.db.url", dbUrl));
    RouteBuilder routes =
        new RouteBuilder() {
          @Override
          public void configure() {
            RouteDefinition route =
                from("waybill:" + site.queue + options.replaceFirst("^.", "?$0")).routeId(ROUTE);
            steps.accept(this, route);
            if (writesNotes) {
              site.db.execute("create table note (id text primary key)");
              from("direct:note")
                  .setBody(constant("insert into note values (:?CamelWaybillJobId)"))
                  .to("jdbc:waybill?useHeadersAsParameters=true");
            }
          }
        };
    application =
        Application.start(settings, getClass().getClassLoader(), List.of(), List.of(routes));
    Patience.until("the worker's consumer", this::consuming);
  }

  static Processor work(Runnable step) {
    return exchange -> {
      step.run();
      exchange.getMessage().setBody("ok");
    };
  }

  static WaybillWorker of(Site site, String options, Way way, Runnable step) throws Exception {
    WaybillWorker worker = new WaybillWorker(site, site.db.url(), options, step);
    worker.use(way.open(site, worker));
    return worker;
  }

  /** The only options that the benchmark raises. */
  static String raised(int concurrency) {
    return System.getProperty(
        "bench.options", "concurrency=" + concurrency + "&prefetch=" + 2 * concurrency);
  }

  static String raised() {
    return raised(1000);
  }

  /** The worker closes it. */
  void use(Sender sender) throws Exception {
    this.sender.close();
    this.sender = sender;
  }

  Operations operations() {
    return Operations.of(application.node());
  }

  Front front() {
    if (front == null) {
      server = new HttpFront(application.context(), new Listener("127.0.0.1", 0, Set.of()));
      server.started();
      var made =
          operations()
              .access()
              .create(
                  "bench", List.of(site.queue), List.of(Right.values()), List.of(), null, "bench");
      front = new Front(server.url(), made.token());
    }
    return front;
  }

  /** The jobs so far were counted at the end of their round, and are not read again. */
  @Override
  public void prepare(long from, int jobs) throws IOException {
    seqBefore = site.db.number("select max(seq) from waybill.job");
    doneBefore = from;
    sender.prepare(from, jobs);
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    sender.submit(from, jobs);
  }

  @Override
  public Results results() {
    return Results.of(
        site.db,
        "select %s, max(finished_at) from waybill.jobs where state = 'done' and seq > ?"
            .formatted(
                writesNotes
                    ? "least(? + count(result_text), (select count(*) from note))"
                    : "? + count(result_text)"),
        doneBefore,
        seqBefore);
  }

  void start() throws Exception {
    application.context().getRouteController().startRoute(ROUTE);
  }

  void stop() throws Exception {
    application.context().getRouteController().stopRoute(ROUTE);
  }

  @Override
  public void close() throws Exception {
    sender.close();
    application.close();
    if (server != null) {
      server.close();
    }
  }

  private boolean consuming() {
    try {
      var channel = site.amqp.createChannel();
      long consumers = channel.consumerCount(site.queue);
      channel.abort();
      return consumers > 0;
    } catch (IOException notYetDeclared) {
      return false;
    }
  }
}

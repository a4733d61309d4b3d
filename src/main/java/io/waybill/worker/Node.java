package io.waybill.worker;

import io.waybill.broker.Broker;
import io.waybill.consume.QueueConsumer;
import io.waybill.dispatch.PublishRoute;
import io.waybill.dispatch.Relay;
import io.waybill.job.worker.Observer;
import io.waybill.ledger.db.Ledger;
import io.waybill.trace.CamelTracer;
import io.waybill.trace.Tracing;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.camel.CamelContext;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/**
 * What one Camel context's Waybill endpoints share. It connects to nothing until it has to, and
 * {@code waybill-publish:} alone needs no database.
 */
public final class Node {
  private final CamelContext context;
  private final NodeSettings settings;
  private final String name = processName();
  private final Broker broker;
  private final PublishRoute publishRoute;
  private final Tracing tracing;
  private volatile @Nullable Worker worker;

  Node(CamelContext context, NodeSettings settings) {
    this.context = context;
    this.settings = settings;
    this.tracing = Tracing.of(context);
    this.broker = new Broker(settings.amqpUrl(), name);
    this.publishRoute = new PublishRoute(context, broker.publisher());
  }

  /** The node of {@code context}. */
  public static Node of(CamelContext context) {
    WaybillComponent component = context.getComponent("waybill", WaybillComponent.class);
    // Camel does this early only for a component that a route names.
    ServiceHelper.initService(component);
    return component.node();
  }

  /** The same, if the context uses Waybill and has not stopped. */
  public static Optional<Node> existing(CamelContext context) {
    return WaybillComponent.existing(context).flatMap(WaybillComponent::existingNode);
  }

  /** False while its routes only publish. */
  public boolean hasLedger() {
    return worker != null;
  }

  public Ledger ledger() {
    return worker().ledger;
  }

  public Broker broker() {
    return broker;
  }

  public Tracing tracing() {
    return tracing;
  }

  public Relay relay() {
    return worker().relay;
  }

  /** {@code host:pid}. */
  public String name() {
    return name;
  }

  boolean keepsSteps() {
    return settings.keepSteps();
  }

  /** For each queue that should be consumed here and is not, the reason. A pause is no trouble. */
  public Map<String, String> troubles() {
    Map<String, String> troubles = new TreeMap<>();
    consumers()
        .forEach(
            each -> each.trouble().ifPresent(why -> troubles.put(each.options().queue(), why)));
    return troubles;
  }

  /** From now on {@code observer} hears what this process does. */
  public void observe(Observer observer) {
    worker().activity.reportTo(observer);
  }

  /** For an endpoint that joins a running context; the component does it for a starting one. */
  public void addRoutesIfRunning() throws Exception {
    if (context.isStarted()) {
      addRoutes();
    }
  }

  /** Adds the routes that the endpoints so far need, and that the context does not have yet. */
  void addRoutes() throws Exception {
    CamelTracer.restrain(context);
    publishRoute.addRoute();
    Worker made = worker;
    if (made != null) {
      made.addRoutes();
    }
  }

  Duration lapse() {
    return settings.lapse();
  }

  PublishRoute publishRoute() {
    return publishRoute;
  }

  synchronized Worker worker() {
    Worker made = worker;
    if (made == null) {
      made = new Worker(context, settings, broker, publishRoute, tracing, name);
      worker = made;
    }
    return made;
  }

  Collection<QueueConsumer> consumers() {
    return existingWorker().map(Worker::consumers).orElse(List.of());
  }

  /** The context is about to drain its routes. */
  void beginStop() {
    broker.publisher().abandonIfBlocked();
    existingWorker().ifPresent(Worker::beginStop);
  }

  void close() {
    beginStop();
    existingWorker().ifPresent(Worker::stop);
    broker.close();
    existingWorker().ifPresent(made -> made.ledger.close());
  }

  private Optional<Worker> existingWorker() {
    return Optional.ofNullable(worker);
  }

  private static String processName() {
    String host;
    try {
      host = InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException unresolved) {
      host = "localhost";
    }
    return host + ":" + ProcessHandle.current().pid();
  }
}

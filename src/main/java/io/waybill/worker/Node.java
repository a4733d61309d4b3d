package io.waybill.worker;

import io.waybill.broker.Broker;
import io.waybill.consume.LiveClaims;
import io.waybill.consume.QueueWorker;
import io.waybill.dispatch.PublishRoute;
import io.waybill.dispatch.Relay;
import io.waybill.job.Observer;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.jobs.Receipts;
import io.waybill.maintenance.Activity;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.camel.CamelContext;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/**
 * What one Camel context's Waybill endpoints share: the ledger, the broker, the relay, and, once a
 * queue is consumed, the background services. It connects to nothing until it has to.
 */
public final class Node {
  private static final long RECEIPT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final CamelContext context;
  private final NodeSettings settings;
  private final long id = new SecureRandom().nextLong();
  private final String name = processName();
  private final LiveClaims liveClaims = new LiveClaims();
  private final Activity activity = new Activity();
  private final Map<String, QueueWorker> workers = new ConcurrentHashMap<>();
  private final Broker broker;
  private final PublishRoute publishRoute;
  private @Nullable LedgerSide ledgerSide;
  private volatile @Nullable Background background;
  private volatile boolean migrated;

  /** Made at first use, so that {@code waybill-publish:} alone needs no database. */
  private record LedgerSide(Ledger ledger, Receipts receipts, Relay relay) {}

  Node(CamelContext context, NodeSettings settings) {
    this.context = context;
    this.settings = settings;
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

  public Ledger ledger() {
    return ledgerSide().ledger();
  }

  public Broker broker() {
    return broker;
  }

  public Relay relay() {
    return ledgerSide().relay();
  }

  /** {@code host:pid}. */
  public String name() {
    return name;
  }

  /** Creates or upgrades the ledger, the first time that this succeeds. */
  public void migrate() {
    if (!migrated) {
      new Schema(ledger()).migrate();
      migrated = true;
    }
  }

  /** For each queue that should be consumed here and is not, the reason. A pause is no trouble. */
  public Map<String, String> troubles() {
    Map<String, String> troubles = new TreeMap<>();
    workers.forEach((queue, worker) -> worker.trouble().ifPresent(why -> troubles.put(queue, why)));
    return troubles;
  }

  /** From now on {@code observer} hears what this process does. */
  public void observe(Observer observer) {
    activity.tell(observer);
  }

  public Activity activity() {
    return activity;
  }

  public CamelContext context() {
    return context;
  }

  public NodeSettings settings() {
    return settings;
  }

  public long id() {
    return id;
  }

  public LiveClaims liveClaims() {
    return liveClaims;
  }

  public Receipts receipts() {
    return ledgerSide().receipts();
  }

  public PublishRoute publishRoute() {
    return publishRoute;
  }

  QueueWorker worker(String queue) {
    return workers.computeIfAbsent(queue, key -> new QueueWorker(this, key));
  }

  public Optional<QueueWorker> existingWorker(String queue) {
    return Optional.ofNullable(workers.get(queue));
  }

  public Collection<QueueWorker> workers() {
    return workers.values();
  }

  /** Adds the routes that the endpoints so far need, and that the context does not have yet. */
  void addRoutes() throws Exception {
    BundleRoutes.add(context, PublishRoute.ID, publishRoute);
    if (hasLedger()) {
      BundleRoutes.add(context, Relay.ID, relay()::define);
    }
    for (QueueWorker worker : workers.values()) {
      worker.addRoutes();
    }
  }

  /** For an endpoint that joins a running context; the component does it for a starting one. */
  public void addRoutesIfRunning() throws Exception {
    if (context.isStarted()) {
      addRoutes();
    }
  }

  public synchronized void startBackground() {
    if (background == null) {
      ledger().halt().open();
      Background started = new Background(this);
      started.start();
      background = started;
    }
  }

  /** Has the relay look at once for jobs that have become due. */
  public void wakeRelay() {
    Background running = background;
    if (running != null) {
      running.wakeRelay();
    }
  }

  /** The context is about to drain its routes. The heartbeat goes on until they have stopped. */
  void stopping() {
    broker.publisher().abandonIfBlocked();
    Background running = background;
    if (running != null) {
      running.stopRelaying();
    }
  }

  void close() {
    stopping();
    workers.values().forEach(QueueWorker::stop);
    Background running = background;
    if (running != null) {
      long start = System.nanoTime();
      while (!receipts().isIdle() && System.nanoTime() - start < RECEIPT_WAIT_NANOS) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
      }
      running.stopHeartbeat();
      ledger().halt().close();
    }
    broker.close();
    if (hasLedger()) {
      ledger().close();
    }
  }

  private synchronized boolean hasLedger() {
    return ledgerSide != null;
  }

  private synchronized LedgerSide ledgerSide() {
    if (ledgerSide == null) {
      Ledger ledger = settings.ledger();
      ledgerSide = new LedgerSide(ledger, new Receipts(ledger), new Relay(this, ledger));
    }
    return ledgerSide;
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

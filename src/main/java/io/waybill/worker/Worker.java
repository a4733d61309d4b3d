package io.waybill.worker;

import io.waybill.broker.Broker;
import io.waybill.call.CallClient;
import io.waybill.call.batch.BatchService;
import io.waybill.call.model.ModelComponent;
import io.waybill.consume.Drain;
import io.waybill.consume.QueueConsumer;
import io.waybill.consume.WorkerParts;
import io.waybill.dispatch.PublishRoute;
import io.waybill.dispatch.Relay;
import io.waybill.dispatch.Submitter;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.payload.Format;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.Receipts;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.workers.LiveClaims;
import io.waybill.ledger.workers.Presence;
import io.waybill.maintenance.Activity;
import io.waybill.maintenance.CascadeSweep;
import io.waybill.maintenance.Heartbeat;
import io.waybill.maintenance.LapseSweep;
import io.waybill.maintenance.LeaseSweep;
import io.waybill.maintenance.QueueAudit;
import io.waybill.maintenance.Retention;
import io.waybill.maintenance.Scheduler;
import io.waybill.maintenance.WaitSweep;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Durations;
import io.waybill.trace.Tracing;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires a process's consumers, relay and background services to its ledger and broker. */
final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration TIMEOUT_SWEEP = Duration.ofMillis(100);

  /** How long a route's submit waits out an outage before its caller is told. */
  static final Duration SUBMIT_PATIENCE = Duration.ofSeconds(30);

  final Ledger ledger;
  final Schema schema;
  final Relay relay;
  final Submitter submitter;
  final WorkerParts parts;
  final Activity activity;
  private final CamelContext context;
  private final NodeSettings settings;
  private final Broker broker;
  private final String name;
  private final Map<String, QueueConsumer> consumers = new ConcurrentHashMap<>();
  private final Loop relaying;
  private final Loop waitSweep;
  private boolean scheduling;
  private final Map<String, Format> formats = new ConcurrentHashMap<>();

  /** Stopped as soon as a stop begins. */
  private final List<Loop> firstStops = new CopyOnWriteArrayList<>();

  /** Run when a stop ends, since the jobs that still run need their heartbeat. */
  private final List<Runnable> lastStops = new CopyOnWriteArrayList<>();

  Worker(
      CamelContext context,
      NodeSettings settings,
      Broker broker,
      PublishRoute publishRoute,
      Tracing tracing,
      String name) {
    this.context = context;
    this.settings = settings;
    this.broker = broker;
    this.name = name;
    ledger = settings.ledger();
    schema = new Schema(ledger);
    activity = new Activity(ledger);
    relaying = loop("relay", this::relayOnce);
    relay = new Relay(context, ledger, broker, publishRoute, this::published, relaying::wake);
    waitSweep = loop("waits", new WaitSweep(ledger, relay)::runOnce);
    submitter = new Submitter(ledger, () -> relay, tracing, SUBMIT_PATIENCE);
    parts =
        new WorkerParts(
            new SecureRandom().nextLong(),
            ledger,
            new LiveClaims(),
            new Receipts(ledger),
            activity,
            settings.maxWait(),
            relaying::wake,
            relay::madeRoom,
            waitSweep::wake,
            this::formatOf);
  }

  QueueConsumer consumer(WorkerOptions options) {
    return consumers.computeIfAbsent(
        options.queue(), queue -> new QueueConsumer(context, parts, schema, broker, options));
  }

  /** Also makes sure that the queue is known, so that a mistyped name swallows no job. */
  Format formatOf(String queue) {
    Format known = formats.get(queue);
    if (known == null) {
      known =
          ledger.inTransaction()
              ? lookUpFormat(queue)
              : ledger.untilHeld(() -> lookUpFormat(queue), SUBMIT_PATIENCE);
      formats.put(queue, known);
    }
    return known;
  }

  private Format lookUpFormat(String queue) {
    schema.ensure();
    Queues queues = new Queues(ledger);
    // A route of this process may submit before the route that consumes the queue has started.
    existingConsumer(queue).ifPresent(own -> queues.register(own.options()));
    return queues.named(queue).format();
  }

  Optional<QueueConsumer> existingConsumer(String queue) {
    return Optional.ofNullable(consumers.get(queue));
  }

  Collection<QueueConsumer> consumers() {
    return consumers.values();
  }

  void addRoutes() throws Exception {
    relay.addRoute();
    for (QueueConsumer consumer : consumers()) {
      consumer.addRoutes();
    }
  }

  /** For a process that consumes a queue. One that only submits runs none of these. */
  synchronized void startServices() {
    if (!lastStops.isEmpty()) {
      return;
    }
    ledger.halt().open();
    Heartbeat heartbeat =
        new Heartbeat(
            new Presence(ledger, parts.id(), name, settings.lapse()),
            parts.claims(),
            relay,
            () -> consumers().stream().flatMap(each -> each.report().stream()).toList(),
            broker.publisher()::blocked,
            answer -> consumers().forEach(each -> each.heard(answer)),
            () -> Threads.named("upgrade").newThread(this::makeWayForUpgrade).start(),
            waitSweep::wake);
    Loop beating = loop("heartbeat", heartbeat::runOnce);
    Loop counting = loop("counts", activity::runOnce);
    Loop timeouts = new Loop("timeouts", new Outage("timeouts"), this::enforceTimeouts);
    CallClient caller = CallClient.of(context);
    caller.start(ledger, parts.id(), settings.patience());
    BatchService batches =
        new BatchService(
            ledger,
            parts.id(),
            () -> List.copyOf(consumers.keySet()),
            () -> BatchCheck.usedIn(context),
            (target, path) ->
                context.getComponent("waybill-model", ModelComponent.class).batched(target, path));
    lastStops.addAll(
        List.of(
            batches::stop,
            timeouts::stop,
            caller::stop,
            parts.receipts()::flush,
            counting::finish,
            beating::stop,
            heartbeat::signOff,
            ledger.halt()::close));
    firstStops.add(relaying);
    firstStops.add(waitSweep);
    firstStops.add(
        loop("lapse", new LapseSweep(ledger, relay, parts.id(), settings.lapse())::runOnce));
    firstStops.add(loop("batches", batches::runOnce));
    firstStops.add(loop("cascades", new CascadeSweep(ledger, relay)::runOnce));
    firstStops.add(loop("lease", new LeaseSweep(ledger, relay)::runOnce));
    firstStops.add(
        loop(
            "audit",
            new QueueAudit(
                    ledger,
                    broker.topology(),
                    relay,
                    settings.auditInterval(),
                    this::consumedQueues)
                ::runOnce));
    settings
        .retention()
        .ifPresent(age -> firstStops.add(loop("retention", new Retention(ledger, age)::runOnce)));
    List.of(beating, counting, timeouts).forEach(Loop::start);
    firstStops.forEach(Loop::start);
  }

  /** For a process with a route that has a schedule. */
  synchronized void startScheduler() {
    if (!scheduling) {
      scheduling = true;
      // Until the route's own schedule is set, a missed tick may be that of one which it replaces.
      Predicate<String> ownQueues =
          queue -> existingConsumer(queue).filter(QueueConsumer::isDescribed).isPresent();
      Loop ticking = loop("schedules", new Scheduler(ledger, relay, ownQueues)::runOnce);
      firstStops.add(ticking);
      ticking.start();
    }
  }

  /** No new claims, and no more work for others. */
  void beginStop() {
    consumers().forEach(QueueConsumer::drain);
    firstStops.forEach(Loop::stop);
  }

  void stop() {
    beginStop();
    consumers().forEach(QueueConsumer::stop);
    lastStops.forEach(Runnable::run);
  }

  /** With no grace: a job that was cut short would be paid for twice, and the upgrade can wait. */
  private void makeWayForUpgrade() {
    LOG.warn("A newer release waits to upgrade the ledger, so no new jobs start here");
    beginStop();
    new Drain(null).await(consumers(), ledger);
    lastStops.forEach(Runnable::run);
    ledger.halt().because("a newer release is making the ledger incompatible with it; upgrade it");
  }

  private Duration relayOnce() {
    return relay.runOnce();
  }

  private void published(String queue, PublishOutcome outcome) {
    activity.published(queue, outcome);
    if (!(outcome instanceof PublishOutcome.Confirmed)) {
      // A return means a missing binding, and a closed channel may mean a missing exchange.
      existingConsumer(queue).ifPresent(QueueConsumer::declareAgain);
    }
  }

  private Duration enforceTimeouts() {
    consumers().forEach(QueueConsumer::enforceTimeouts);
    return TIMEOUT_SWEEP;
  }

  private List<QueueAudit.Consumed> consumedQueues() {
    return consumers().stream()
        .filter(QueueConsumer::isRunning)
        .map(
            each ->
                new QueueAudit.Consumed(
                    each.options().queue(), each.options().prefetch(), each::adopted))
        .toList();
  }

  private Loop loop(String loopName, Supplier<Duration> runOnce) {
    return new Loop(
        loopName,
        ledger.outage(),
        () -> {
          if (ledger.halt().cause().isPresent()) {
            return Durations.LONGEST;
          }
          schema.ensure();
          return runOnce.get();
        });
  }
}

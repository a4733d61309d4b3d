package io.waybill.dispatch;

import io.waybill.broker.publish.Publication;
import io.waybill.consume.QueueWorker;
import io.waybill.job.PublishOutcome;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.jobs.Dispatches;
import io.waybill.ledger.jobs.Dispatches.Dispatch;
import io.waybill.ledger.jobs.Dispatches.Due;
import io.waybill.ledger.jobs.Dispatches.Published;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Texts;
import io.waybill.worker.BundleRoutes;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.DefaultExchange;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The only way into a queue: first dispatch, scheduled job, retry, replay and retransmission. */
public final class Relay {
  public static final String ID = "waybill-relay";
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final String PASS = "pass";
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Duration OTHERS_AT_WORK = Duration.ofMillis(50);
  private static final Duration UNTIL_REPORTED = Duration.ofSeconds(2);

  /** With this much awaiting confirms, only small batches are leased, however many queues wait. */
  private static final long BYTES_OUT = 16L * 1024 * 1024;

  private static final int RECORDERS = 3;

  /** One trip through the relay route. */
  private static final class Pass {
    final CompletableFuture<Exchange> ended = new CompletableFuture<>();
    volatile long bytes;
    volatile List<Published> published = List.of();
  }

  private final Node node;
  private final Ledger ledger;
  private final Dispatches dispatches;
  private final Outage publishing = new Outage("the broker to take publishes");
  private final Map<String, Pass> passOfQueue = new HashMap<>();

  // A confirm arrives on the connection's own thread, which must not wait for the database.
  private final ThreadPoolExecutor recorders =
      new ThreadPoolExecutor(
          RECORDERS,
          RECORDERS,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Threads.named("outcomes"));
  private boolean failedLastTime;
  private long failingSinceNanos;

  public Relay(Node node, Ledger ledger) {
    this.node = node;
    this.ledger = ledger;
    this.dispatches = new Dispatches(ledger);
    recorders.allowCoreThreadTimeOut(true);
  }

  /** The relay route: due jobs from the ledger, then the publish route, then the outcomes. */
  public RouteDefinition define(RouteBuilder builder) {
    RouteDefinition route = builder.from("direct:" + ID);
    route
        .setBody(builder.constant(Dispatches.LEASE.text()))
        .to(BundleRoutes.JDBC)
        .filter(exchange -> !exchange.getMessage().getBody(List.class).isEmpty())
        .process(JdbcSteps.async(this::publishAll))
        .setBody(builder.constant(Dispatches.OUTCOMES.text()))
        .to(BundleRoutes.JDBC);
    return route;
  }

  /**
   * Runs the relay once for the caller's own jobs, and gives each outcome by the job's number. A
   * job has none if it is not pending, not due, or in another relay's hands. Call it outside any
   * transaction, from several threads if need be.
   *
   * @throws ServerFailure if a server is away or blocks publishers; the jobs stay stored
   */
  public Map<Long, PublishOutcome> dispatch(String queue, List<Long> seqs) {
    Map<Long, PublishOutcome> outcomes = new HashMap<>();
    for (int from = 0; from < seqs.size(); from += Dispatches.BATCH) {
      List<Long> left =
          new ArrayList<>(seqs.subList(from, Math.min(seqs.size(), from + Dispatches.BATCH)));
      // A lease of large payloads takes fewer than it is offered.
      boolean progress = true;
      while (progress && !left.isEmpty()) {
        node.broker().publisher().checkReady();
        finish(start(Dispatches.own(queue, left)))
            .forEach(each -> outcomes.put(each.dispatch().seq(), each.outcome()));
        progress = left.removeIf(outcomes::containsKey);
      }
    }
    return outcomes;
  }

  /**
   * Starts a pass for each queue that has jobs due and no pass under way, and says how long until
   * there may be more. It waits for no confirm, so a slow queue holds up no other.
   */
  public Duration runOnce() {
    forgetEndedPasses();
    if (failedLastTime && !canPublish()) {
      return IDLE;
    }
    List<Duration> rests = new ArrayList<>(List.of(IDLE));
    for (Due due : dispatches.nextDue()) {
      if (passOfQueue.containsKey(due.queue())) {
        continue;
      }
      if (due.in().compareTo(Duration.ZERO) > 0) {
        rests.add(due.in());
      } else if (canPublish()) {
        startPass(due.queue());
        rests.add(OTHERS_AT_WORK);
      } else {
        break;
      }
    }
    return Collections.min(rests);
  }

  private void startPass(String queue) {
    long bytesOut = passOfQueue.values().stream().mapToLong(pass -> pass.bytes).sum();
    Pass pass = start(Dispatches.due(queue, /* small= */ bytesOut >= BYTES_OUT));
    if (pass.ended.isDone() && finish(pass).isEmpty()) {
      return;
    }
    passOfQueue.put(queue, pass);
    var unused = pass.ended.thenRun(node::wakeRelay);
  }

  private void forgetEndedPasses() {
    List<Pass> ended = passOfQueue.values().stream().filter(pass -> pass.ended.isDone()).toList();
    passOfQueue.values().removeAll(ended);
    ended.forEach(this::finish);
  }

  /** Nothing is leased for a broker that cannot take it, so an outage rewrites no backlog. */
  private boolean canPublish() {
    try {
      node.broker().publisher().checkReady();
      publishing.ended();
      failedLastTime = false;
    } catch (ServerFailure e) {
      if (!failedLastTime) {
        failingSinceNanos = System.nanoTime();
      }
      // By then, a broker that is away altogether has been reported as that.
      if (System.nanoTime() - failingSinceNanos > UNTIL_REPORTED.toNanos()
          && node.broker().outage().cause().isEmpty()) {
        publishing.began(String.valueOf(e.getMessage()));
      }
      failedLastTime = true;
    }
    return !failedLastTime;
  }

  /** Leases on the calling thread, and leaves the confirms and the outcomes to others. */
  private Pass start(Parameters lease) {
    Pass pass = new Pass();
    Exchange exchange = new DefaultExchange(node.context());
    Route route = node.context().getRoute(ID);
    if (route == null || !node.context().getRouteController().getRouteStatus(ID).isStarted()) {
      pass.ended.complete(exchange);
      return pass;
    }
    exchange.setProperty(PASS, pass);
    JdbcSteps.bind(exchange, lease);
    ((AsyncProcessor) route.getProcessor())
        .process(exchange, sync -> pass.ended.complete(exchange));
    return pass;
  }

  private List<Published> finish(Pass pass) {
    Exception failure = pass.ended.join().getException();
    if (failure != null) {
      throw ledger.explain(failure);
    }
    return pass.published;
  }

  /** Every publish is sent before the first confirm is awaited. */
  private CompletableFuture<?> publishAll(Exchange exchange) {
    Pass pass = exchange.getProperty(PASS, Pass.class);
    List<Dispatch> leased = Dispatches.leased(JdbcSteps.rows(exchange));
    pass.bytes = leased.stream().mapToLong(job -> job.payload().length).sum();
    List<CompletableFuture<Published>> sent = leased.stream().map(this::publish).toList();
    return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
        .thenRunAsync(
            () -> {
              pass.published = sent.stream().map(CompletableFuture::join).toList();
              report(pass.published);
              JdbcSteps.bind(exchange, Dispatches.outcomes(pass.published));
            },
            recorders);
  }

  private void report(List<Published> published) {
    for (Published each : published) {
      node.activity().published(each.dispatch().queue(), each.outcome());
      if (each.outcome() instanceof PublishOutcome.TooLarge refusal) {
        LOG.warn(
            "queue={} job={} is dead: {}",
            each.dispatch().queue(),
            Texts.oneLine(each.dispatch().id()),
            refusal.error());
      } else if (!(each.outcome() instanceof PublishOutcome.Confirmed)) {
        // A return means a missing binding, and a closed channel may mean a missing exchange.
        node.existingWorker(each.dispatch().queue()).ifPresent(QueueWorker::declareAgain);
      }
    }
  }

  private CompletableFuture<Published> publish(Dispatch job) {
    Publication publication =
        Publication.ofJob(job.queue(), job.id(), job.number(), job.ttl(), job.payload());
    return node.publishRoute()
        .publish(publication)
        .thenApply(
            outcome -> new Published(job, publication.channel(), publication.tag(), outcome));
  }
}

package io.waybill.worker;

import io.waybill.broker.Publication;
import io.waybill.job.PublishOutcome;
import io.waybill.job.ServerFailure;
import io.waybill.ledger.Dispatches;
import io.waybill.ledger.Dispatches.Dispatch;
import io.waybill.ledger.Dispatches.Published;
import io.waybill.ledger.Ledger;
import io.waybill.ledger.Parameters;
import io.waybill.runtime.Outage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.DefaultExchange;

/** The only way into a queue: first dispatch, scheduled job, retry, replay and retransmission. */
public final class Relay {
  static final String ID = "waybill-relay";
  private static final String PUBLISHED = "published";
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Duration OTHERS_AT_WORK = Duration.ofMillis(50);
  private static final Duration UNTIL_REPORTED = Duration.ofSeconds(2);

  private record Pass(List<Published> published) {}

  private final Node node;
  private final Ledger ledger;
  private final Dispatches dispatches;
  private final Outage publishing = new Outage("the broker to take publishes");
  private boolean failedLastTime;
  private long failingSinceNanos;

  Relay(Node node, Ledger ledger) {
    this.node = node;
    this.ledger = ledger;
    this.dispatches = new Dispatches(ledger);
  }

  /** The relay route: due jobs from the ledger, then the publish route, then the outcomes. */
  RouteDefinition define(RouteBuilder builder) {
    RouteDefinition route = builder.from("direct:" + ID);
    route
        .setBody(builder.constant(Dispatches.LEASE.text()))
        .to(BundleRoutes.JDBC)
        .filter(exchange -> !exchange.getMessage().getBody(List.class).isEmpty())
        .process(this::publishAll)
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
        pass(Dispatches.own(queue, left))
            .forEach(each -> outcomes.put(each.dispatch().seq(), each.outcome()));
        progress = left.removeIf(outcomes::containsKey);
      }
    }
    return outcomes;
  }

  /** Dispatches one batch of whatever is due, and says how long until there may be more. */
  Duration runOnce() {
    Duration untilDue = dispatches.nextDue().orElse(IDLE);
    if (untilDue.compareTo(Duration.ZERO) > 0) {
      if (failedLastTime) {
        canPublish();
      }
      return untilDue.compareTo(IDLE) < 0 ? untilDue : IDLE;
    }
    if (!canPublish()) {
      return IDLE;
    }
    return pass(Dispatches.anyDue()).isEmpty() ? OTHERS_AT_WORK : Duration.ZERO;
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

  private List<Published> pass(Parameters lease) {
    Route route = node.context().getRoute(ID);
    if (route == null || !node.context().getRouteController().getRouteStatus(ID).isStarted()) {
      return List.of();
    }
    Exchange exchange = new DefaultExchange(node.context());
    Steps.bind(exchange, lease);
    try {
      route.getProcessor().process(exchange);
    } catch (Exception e) {
      exchange.setException(e);
    }
    if (exchange.getException() != null) {
      throw ledger.explain(exchange.getException());
    }
    return exchange.getProperty(PUBLISHED, new Pass(List.of()), Pass.class).published();
  }

  /** Every publish is sent before the first confirm is awaited. */
  private void publishAll(Exchange exchange) {
    List<CompletableFuture<Published>> sent =
        Dispatches.leased(Steps.rows(exchange)).stream().map(this::publish).toList();
    List<Published> published = sent.stream().map(CompletableFuture::join).toList();
    for (Published each : published) {
      node.activity().published(each.dispatch().queue(), each.outcome());
      if (!(each.outcome() instanceof PublishOutcome.Confirmed)) {
        // A return means a missing binding, and a closed channel may mean a missing exchange.
        node.existingWorker(each.dispatch().queue()).ifPresent(QueueWorker::declareAgain);
      }
    }
    exchange.setProperty(PUBLISHED, new Pass(published));
    Steps.bind(exchange, Dispatches.outcomes(published));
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

package io.waybill.dispatch;

import io.waybill.broker.publish.Publication;
import io.waybill.broker.publish.Publisher;
import io.waybill.job.PublishOutcome;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.worker.BundleRoutes;
import java.util.concurrent.CompletableFuture;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.DefaultExchange;

/** The publish route: pipelined confirms, then the return handler, then the outcome. */
public final class PublishRoute implements BundleRoutes.Definition {
  public static final String ID = "waybill-publish";
  private static final String PUBLICATION = "publication";

  private final CamelContext context;
  private final Publisher publisher;

  public PublishRoute(CamelContext context, Publisher publisher) {
    this.context = context;
    this.publisher = publisher;
  }

  @Override
  public RouteDefinition define(RouteBuilder builder) {
    RouteDefinition route = builder.from("direct:" + ID);
    route
        .to(publisher.endpoint(context))
        .process(JdbcSteps.async(PublishRoute::awaitConfirm))
        .process(PublishRoute::handleReturn);
    return route;
  }

  /** Sends {@code publication} through the route. It always ends in an outcome, never a failure. */
  public CompletableFuture<PublishOutcome> publish(Publication publication) {
    CompletableFuture<PublishOutcome> outcome = new CompletableFuture<>();
    // An unknown does not wait for the route, whose send may be stuck behind an alarm.
    var unused =
        publication
            .answer()
            .thenAccept(
                answer -> {
                  if (answer instanceof PublishOutcome.Unknown) {
                    outcome.complete(answer);
                  }
                });
    publisher.enqueue(publication, () -> send(publication, outcome));
    return outcome;
  }

  private void send(Publication publication, CompletableFuture<PublishOutcome> outcome) {
    Route route = context.getRoute(ID);
    if (route == null) {
      publication.failed(new IllegalStateException("the publish route is not running"));
      return;
    }
    Exchange exchange = new DefaultExchange(context);
    exchange.setProperty(PUBLICATION, publication);
    publication.address(exchange);
    ((AsyncProcessor) route.getProcessor())
        .process(
            exchange,
            sync -> {
              if (exchange.getException() == null) {
                outcome.complete((PublishOutcome) exchange.getMessage().getBody());
              } else {
                publication.failed(exchange.getException());
                outcome.complete(publication.answer().join());
              }
            });
  }

  private static CompletableFuture<?> awaitConfirm(Exchange exchange) {
    return publication(exchange).answer().thenAccept(exchange.getMessage()::setBody);
  }

  /** The broker confirms a message that it has just returned, and that confirm admits nothing. */
  private static void handleReturn(Exchange exchange) {
    PublishOutcome.Returned returned = publication(exchange).returned();
    if (returned != null) {
      exchange.getMessage().setBody(returned);
    }
  }

  private static Publication publication(Exchange exchange) {
    return exchange.getProperty(PUBLICATION, Publication.class);
  }
}

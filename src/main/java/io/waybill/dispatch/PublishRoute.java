package io.waybill.dispatch;

import io.waybill.broker.publish.Publication;
import io.waybill.broker.publish.Publisher;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.runtime.AsyncStep;
import io.waybill.runtime.text.Texts;
import java.util.concurrent.CompletableFuture;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;

/** The publish route: pipelined confirms, then the return handler, then the outcome. */
public final class PublishRoute {

  private static final String PUBLICATION = "publication";

  private final CamelContext context;
  private final Publisher publisher;
  private final DirectRoute route;

  public PublishRoute(CamelContext context, Publisher publisher) {
    this.context = context;
    this.publisher = publisher;
    this.route = new DirectRoute(context, "waybill-publish");
  }

  public void addRoute() throws Exception {
    route.add(
        definition ->
            definition
                .to(publisher.endpoint(context))
                .process(new AsyncStep(PublishRoute::awaitConfirm))
                .process(PublishRoute::handleReturn));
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
    Exchange exchange = new DefaultExchange(context);
    exchange.setProperty(PUBLICATION, publication);
    publication.address(exchange);
    route.send(
        exchange,
        failure -> {
          if (failure == null) {
            outcome.complete((PublishOutcome) exchange.getMessage().getBody());
          } else {
            publication.failed(failure);
            outcome.complete(new PublishOutcome.Unknown(Texts.rootMessage(failure)));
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

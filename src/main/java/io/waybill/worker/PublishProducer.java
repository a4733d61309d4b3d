package io.waybill.worker;

import io.opentelemetry.context.Scope;
import io.waybill.api.PublishFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.body.Bodies;
import io.waybill.broker.publish.Publication;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.payload.Format;
import io.waybill.trace.JobSpan;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultProducer;

/** {@code to("waybill-publish:EXCHANGE")}: a confirmed publish, with no ledger. */
final class PublishProducer extends DefaultProducer {
  private final PublishEndpoint endpoint;
  private final Node node;
  private final Bodies bodies;

  PublishProducer(PublishEndpoint endpoint, Node node) {
    super(endpoint);
    this.endpoint = endpoint;
    this.node = node;
    this.bodies = new Bodies(endpoint.getCamelContext());
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    node.addRoutesIfRunning();
  }

  @Override
  @SuppressWarnings("try")
  public void process(Exchange exchange) throws Exception {
    String id = SubmitProducer.id(exchange);
    String headers = bodies.headers(exchange);
    try (Scope unused = Attempt.enter(exchange, node.tracing());
        JobSpan span = node.tracing().send(endpoint.getExchange(), headers)) {
      Map<String, Object> sent = Bodies.readHeaders(headers);
      sent.putAll(span.with("messaging.message.id", id).headers());
      try {
        publish(exchange, id, sent);
      } catch (Exception e) {
        span.fail(e);
        throw e;
      }
    }
  }

  private void publish(Exchange exchange, String id, Map<String, Object> headers) throws Exception {
    String target = endpoint.getExchange();
    Publication publication =
        Publication.ofMessage(
            target.equals("default") ? "" : target,
            endpoint.getRoutingKey(),
            id,
            contentType(exchange),
            headers,
            bodies.payload(exchange, Format.BYTES));
    PublishOutcome outcome = node.publishRoute().publish(publication).get();
    if (!(outcome instanceof PublishOutcome.Confirmed)) {
      throw new PublishFailure(
          outcome.word(),
          "the publish to exchange '%s' with routing key '%s' ended as %s%s"
              .formatted(
                  target,
                  endpoint.getRoutingKey(),
                  outcome.word(),
                  outcome.detail().isEmpty() ? "" : ": " + outcome.detail()));
    }
    exchange.getMessage().setHeader(WaybillHeaders.SUBMITTED_ID, id);
  }

  private static String contentType(Exchange exchange) {
    if (!Bodies.isWritten(exchange)) {
      return "application/json";
    }
    return exchange.getMessage().getBody() instanceof CharSequence
        ? "text/plain"
        : "application/octet-stream";
  }
}

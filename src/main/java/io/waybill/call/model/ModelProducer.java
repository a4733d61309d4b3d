package io.waybill.call.model;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.ledger.db.Transaction;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultProducer;

/** The step. It reads the body and nothing else, so no header can steer a call. */
final class ModelProducer extends DefaultProducer {
  private final ModelEndpoint endpoint;
  private final Requests requests;

  ModelProducer(ModelEndpoint endpoint, Requests requests) {
    super(endpoint);
    this.endpoint = endpoint;
    this.requests = requests;
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = exchange.getProperty(Attempt.PROPERTY, Attempt.class);
    if (attempt == null) {
      throw new PermanentFailure(
          "waybill-model: records each call under its job, so it needs the exchange of a route"
              + " that starts with from(\"waybill:QUEUE\")");
    }
    // Permanent, because each retry would pay for the main route and then fail here again.
    if (exchange.getProperties().values().stream().anyMatch(Transaction.class::isInstance)) {
      throw new PermanentFailure(
          "a model step inside onCommit would be paid again whenever the commit is repeated;"
              + " move it to the main route");
    }
    Model model = endpoint.model();
    Request request = requests.read(exchange.getMessage(), model.settings().model());
    exchange.getMessage().setBody(model.call(attempt, request));
  }
}

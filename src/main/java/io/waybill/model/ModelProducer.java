package io.waybill.model;

import io.waybill.job.BadInput;
import io.waybill.ledger.Attempt;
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
      throw new BadInput(
          "waybill-model: records each call under its job, so it needs the exchange of a route"
              + " that starts with from(\"waybill:QUEUE\")");
    }
    Model model = endpoint.model();
    Request request = requests.read(exchange.getMessage(), model.settings().model());
    exchange.getMessage().setBody(model.call(attempt, request));
  }
}

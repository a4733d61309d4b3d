package io.waybill.call.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.call.CallClient;
import io.waybill.call.Request;
import io.waybill.call.wire.HttpUrl;
import io.waybill.job.payload.JsonCopy;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultProducer;

/** The step. It sends the body and no header of the route's, so no sender can steer a call. */
final class ServiceProducer extends DefaultProducer {
  private final Service service;
  private final HttpUrl url;
  private final CostlyStep step;
  private final CallClient client;
  private final Bodies bodies;

  ServiceProducer(Endpoint endpoint, Service service, HttpUrl url, boolean kept) {
    super(endpoint);
    this.service = service;
    this.url = url;
    // People see only the origin, since a webhook's path is its secret.
    this.step = new CostlyStep(service.label(), "service " + url, kept, false);
    this.client = CallClient.of(endpoint.getCamelContext());
    this.bodies = new Bodies(endpoint.getCamelContext());
  }

  @Override
  protected void doStart() {
    client.expectCalls();
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = Attempt.of(exchange, "waybill-http");
    byte[] body = json(exchange);
    Request request = new ServiceRequest(service, url, attempt.claim(), body);
    Checkpoints.of(exchange)
        .run(exchange, step, body, purchase -> client.call(attempt, service, request, purchase));
  }

  /** Text that is an object or an array has been written already. Any other is sent as a string. */
  private byte[] json(Exchange exchange) throws Exception {
    Value value = bodies.value(exchange, "request");
    if (!value.isJson()) {
      throw new PermanentFailure(
          "waybill-http: posts JSON, and the body is bytes that are no text");
    } else if (Bodies.isWritten(exchange)) {
      try {
        byte[] written =
            JsonCopy.of(Json.MAPPER.readValue(value.bytes(), String.class).getBytes(UTF_8));
        return written[0] == '{' || written[0] == '[' ? written : value.bytes();
      } catch (IOException | NumberFormatException | BadInput plainText) {
        return value.bytes();
      }
    }
    return value.bytes();
  }
}

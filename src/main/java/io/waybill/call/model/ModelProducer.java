package io.waybill.call.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.call.CallClient;
import io.waybill.runtime.text.Json;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultProducer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The step. It reads the body and nothing else, so no header can steer a call. */
final class ModelProducer extends DefaultProducer {
  private static final Logger LOG = LoggerFactory.getLogger(ModelProducer.class);

  private final FileBackedValue<ModelStep> current;
  private final AtomicBoolean warned = new AtomicBoolean();

  ModelProducer(Endpoint endpoint, FileBackedValue<ModelStep> current) {
    super(endpoint);
    this.current = current;
  }

  @Override
  protected void doStart() {
    // Only a step that stands in the route as it is. toD makes others of a job's data.
    if (getEndpoint()
        .getCamelContext()
        .getEndpointRegistry()
        .isStatic(getEndpoint().getEndpointKey())) {
      current.get().chooseModel();
      current
          .get()
          .unsetFallbacks()
          .forEach(unset -> LOG.warn("A step cannot fall back to the model {}", unset));
    }
    CallClient.of(getEndpoint().getCamelContext()).expectCalls();
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = Attempt.of(exchange, "waybill-model");
    JsonNode body =
        Json.MAPPER.valueToTree(
            Bodies.isWritten(exchange) ? Bodies.text(exchange) : exchange.getMessage().getBody());
    ModelStep step = current.get();
    ModelStep.Prepared call =
        step.prepare(body, String.valueOf(exchange.getExchangeExtension().getHistoryNodeId()));
    if (call.ignoresOptions() && !warned.getAndSet(true)) {
      LOG.warn(
          "waybill-model:{} sends a body that is an object as it is; system, maxTokens and its other options apply only to text",
          step.model().name());
    }
    Checkpoints.of(exchange).run(exchange, call.step(), call.input(), call.work(attempt));
  }
}

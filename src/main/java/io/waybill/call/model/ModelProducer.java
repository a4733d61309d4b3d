package io.waybill.call.model;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.call.CallClient;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultProducer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The step. It reads the body and nothing else, so no header can steer a call. */
final class ModelProducer extends DefaultProducer {
  private static final Logger LOG = LoggerFactory.getLogger(ModelProducer.class);

  private final Model model;
  private final FileBackedValue<Prompts> current;
  private final boolean kept;
  private final CallClient client;
  private final AtomicBoolean warned = new AtomicBoolean();

  ModelProducer(Endpoint endpoint, Model model, FileBackedValue<Prompts> current, boolean kept) {
    super(endpoint);
    this.model = model;
    this.current = current;
    this.kept = kept;
    this.client = CallClient.of(endpoint.getCamelContext());
  }

  @Override
  protected void doStart() {
    // Only a step that stands in the route as it is. toD makes others of a job's data.
    if (getEndpoint()
        .getCamelContext()
        .getEndpointRegistry()
        .isStatic(getEndpoint().getEndpointKey())) {
      model.choose(current.get().model());
    }
    client.expectCalls();
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = Attempt.of(exchange, "waybill-model");
    Prompts prompts = current.get();
    Prompt prompt = prompts.read(exchange.getMessage());
    if (!prompt.isText() && prompts.hasTextOptions() && !warned.getAndSet(true)) {
      LOG.warn(
          "waybill-model:{} sends a body that is an object as it is; system, maxTokens and its other options apply only to text",
          model.name());
    }
    ModelRequest request =
        model.request(prompt, String.valueOf(exchange.getExchangeExtension().getHistoryNodeId()));
    Checkpoints.of(exchange)
        .run(
            exchange,
            new Checkpoints.Step(
                model.label(), model.label() + " " + prompt.identity(), kept, true),
            request.body,
            purchase -> client.call(attempt, model, request, purchase));
  }
}

package io.waybill.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Addresses;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.JobExchanges;
import io.waybill.attempt.checkpoint.CheckpointProducer;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.call.model.ModelEndpoint;
import io.waybill.call.model.ModelOptions;
import io.waybill.call.service.ServiceEndpoint;
import io.waybill.consume.OfflineConsumer;
import io.waybill.function.Models;
import io.waybill.job.payload.Format;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.worker.SqlSteps;
import io.waybill.worker.WaybillComponent;
import io.waybill.worker.WaybillEndpoint;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;

/** Replaces each endpoint that would reach a server, once the real one has checked its options. */
final class StandIns {
  private static final Pattern MOCKED =
      Pattern.compile("waybill(-publish|-model|-http)?:.*|jdbc:waybill");

  private final CamelContext context;
  private final Map<String, MemoryLedger> ledgers = new ConcurrentHashMap<>();
  private final Map<String, Format> formats = new ConcurrentHashMap<>();
  private final Map<String, TestQueue> queues = new ConcurrentHashMap<>();

  private StandIns(CamelContext context) {
    this.context = context;
  }

  static StandIns install(CamelContext context) {
    WaybillComponent component = new WaybillComponent();
    // Never dialled. Set, so that no URL in the environment is read.
    component.setAmqpUrl("amqp://127.0.0.1");
    component.setDbUrl("postgresql://127.0.0.1/none");
    context.addComponent("waybill", component);
    StandIns standIns = new StandIns(context);
    context.getCamelContextExtension().registerEndpointCallback(standIns::replace);
    context.getCamelContextExtension().addContextPlugin(Models.class, standIns::askMock);
    return standIns;
  }

  TestQueue queue(String name) {
    TestQueue queue = queues.get(name);
    if (queue == null) {
      throw new BadInput("no route consumes waybill:" + name + ", only " + queues.keySet());
    }
    return queue;
  }

  /** A function's model call goes to the mock that a route's step for that model would. */
  private Checkpoints.Work askMock(
      Attempt attempt, String name, ModelOptions options, JsonNode body, String stepId) {
    return purchase -> {
      Endpoint mock = context.getEndpoint("mock:waybill-model:" + options.name());
      Exchange call = mock.createExchange();
      JobExchanges.nameJob(call.getMessage(), attempt.claim());
      call.getMessage().setHeader(WaybillHeaders.CALL_ID, purchase.callId().toString());
      call.getMessage().setHeader(WaybillHeaders.CALL_NAME, name);
      call.getMessage().setBody(Json.MAPPER.treeToValue(body, Object.class));
      mock.createProducer().process(call);
      Failures.throwIfAny(call);
      Object reply = call.getMessage().getBody();
      if (reply instanceof String text && (options.text().schema() != null || body.isObject())) {
        reply = Json.readFenced(text);
      }
      return new Bodies(context).value(call, reply, "reply of the mock");
    };
  }

  private Endpoint replace(String uri, Endpoint real) {
    if (SqlSteps.isOnTheLedger(real)) {
      return new StandIn(real, "mock:sql");
    }
    String name = Addresses.plain(real.getEndpointBaseUri());

    return MOCKED.matcher(name).matches() ? new StandIn(real, "mock:" + name) : real;
  }

  private final class StandIn extends DefaultEndpoint {
    private final Endpoint real;
    private final String mock;

    StandIn(Endpoint real, String mock) {
      super(real.getEndpointUri(), real.getComponent());
      this.real = real;
      this.mock = mock;
      // The real one's component would take this for its own kind of endpoint.
      setAutowiredEnabled(false);
    }

    @Override
    public Producer createProducer() throws Exception {
      Endpoint target = context.getEndpoint(mock);
      if (real instanceof ModelEndpoint model) {
        return checkpointed(target, "model " + model.getName(), model.isCheckpoint(), true);
      } else if (real instanceof ServiceEndpoint service) {
        return checkpointed(
            target, "service " + Addresses.shown(service.getUrl()), service.isCheckpoint(), false);
      }
      return target.createProducer();
    }

    private Producer checkpointed(Endpoint target, String label, boolean kept, boolean isModel)
        throws Exception {
      String scheme = getEndpointUri().replaceFirst("(?s):.*", "");
      return new CheckpointProducer(
          this, scheme, new CostlyStep(label, getEndpointUri(), kept, isModel), target);
    }

    @Override
    public Consumer createConsumer(Processor processor) throws Exception {
      if (!(real instanceof WaybillEndpoint endpoint)) {
        return real.createConsumer(processor);
      }
      MemoryLedger ledger =
          ledgers.computeIfAbsent(
              endpoint.getQueue(),
              name -> new MemoryLedger(name, other -> formats.getOrDefault(other, Format.JSON)));
      formats.put(endpoint.getQueue(), Format.of(endpoint.getFormat().toLowerCase(Locale.ROOT)));
      OfflineConsumer consumer = endpoint.createOfflineConsumer(processor, ledger);
      queues.put(endpoint.getQueue(), new TestQueue(consumer, ledger, StandIns.this::queue));
      return consumer;
    }
  }
}
